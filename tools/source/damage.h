/* After an error clang goes on, but drops statements and makes up types and sizes. A declaration is
 * damaged if there is an error in it, or in a type or a variable that it relies on. */
#ifndef TOOLS_DAMAGE_H
#define TOOLS_DAMAGE_H

#include "source/parser.h"

/* What is known so far about one unit. */
typedef struct damage {
    const unit *parsed;
    json_t *verdicts;
} damage;

damage damage_of(const unit *parsed);
void damage_free(damage *known);

/* For a class, only what decides its layout counts. */
bool is_damaged(damage *known, CXCursor declaration);

void drop_findings_in_damaged_functions(const unit *parsed, json_t *findings);

#endif
