/* Runs every rule over one file. */
#ifndef TOOLS_LINT_INSPECT_H
#define TOOLS_LINT_INSPECT_H

#include "source/lint/rule.h"

/* Ends with NULL. */
extern const rule *const lint_rules[];

/* Appends the findings that no comment silences, and why any part of the file does not parse. */
void lint_inspect(const source *from, json_t *findings);

#endif
