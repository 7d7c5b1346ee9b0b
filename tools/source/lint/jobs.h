/* The files to lint, each with its flags. */
#ifndef TOOLS_LINT_JOBS_H
#define TOOLS_LINT_JOBS_H

#include "source/lint/words.h"

#include <jansson.h>

typedef struct job {
    char *path;
    words flags;
} job;

typedef struct jobs {
    job *items;
    size_t count;
} jobs;

/* `build` is NULL, or has a compile_commands.json; with no paths, all its files are taken. A file
 * that is compiled in two ways is two jobs. Both lists end with NULL. */
jobs jobs_plan(char *const *paths, const char *build, char *const *flags);

/* Returns an array of all their findings, in no fixed order. */
json_t *jobs_run(const jobs *list);

void jobs_free(jobs *list);

#endif
