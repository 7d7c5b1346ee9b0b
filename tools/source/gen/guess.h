/* What a pointer is likely to be for, by its type, its name and its neighbours. */
#ifndef TOOLS_GEN_GUESS_H
#define TOOLS_GEN_GUESS_H

#include "source/gen/counts.h"

typedef enum role { ROLE_HANDLE, ROLE_INSIDE, ROLE_STRING, ROLE_ONE, ROLE_ARRAY } role;

typedef struct guess {
    role role;
    mark mark;
    count count; /* of an array */
} guess;

/* Marks, by record.index, those of which `r` keeps a counted array. Other pointers to such a record
 * usually pick one out. */
void note_pools(const record *r, bool *is_pooled);

/* `pointer` is the member's type, or one that it holds or points to. */
guess guess_pointer(const field *f, const type *pointer, count length, const bool *is_pooled);

typedef struct condition {
    const char *tag, *value; /* a member, and an enumerator that it equals */
    mark mark;
} condition;

/* When `alternative` is the one in use, in a union that is or is in `f`. */
condition guess_condition(const field *f, const member *alternative);

#endif
