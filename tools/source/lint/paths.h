/* Paths as the user sees them. */
#ifndef TOOLS_LINT_PATHS_H
#define TOOLS_LINT_PATHS_H

#include <stdbool.h>

/* One spelling for each file: relative to the current folder if it is within it, or else absolute.
 * The caller frees it. */
char *tidy_path(const char *path);

/* Whether a pattern fits the file or a folder above it. A pattern is a path, or has wildcards as in
 * a shell, and may begin at any folder of the tidy path. The list is NULL or ends with NULL. */
bool is_excluded(const char *path, char *const *patterns);

#endif
