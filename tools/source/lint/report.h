/* The findings of all files, as one report. */
#ifndef TOOLS_LINT_REPORT_H
#define TOOLS_LINT_REPORT_H

#include "common/finding.h"

/* Each list is NULL, or ends with NULL. Parse errors always pass: one in an excluded header still
 * leaves its includer unchecked. */
typedef struct report_filter {
    char *const *excluded; /* see paths.h */
    char *const *kinds;    /* NULL for all */
} report_filter;

/* Takes the array, and returns one in order of file and line, with each finding once however many
 * files led to it. Its paths are tidy. */
json_t *findings_in_order(json_t *findings, report_filter wanted);

/* A SARIF 2.1.0 log. `complete` is whether every file was parsed. */
json_t *sarif_log(const json_t *findings, bool complete);

#endif
