/* The findings of all files, as one report. */
#ifndef TOOLS_LINT_REPORT_H
#define TOOLS_LINT_REPORT_H

#include "common/finding.h"

/* Takes the array, and returns one in order of file and line, with each finding once however many
 * files led to it. Its paths are tidy, and none is excluded: see paths.h. */
json_t *findings_in_order(json_t *findings, char *const *excluded);

/* A SARIF 2.1.0 log. `complete` is whether every file was parsed. */
json_t *sarif_log(const json_t *findings, bool complete);

#endif
