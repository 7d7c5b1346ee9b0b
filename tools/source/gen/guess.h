/* What a pointer is likely to be for, by its type, its name and its neighbours. */
#ifndef TOOLS_GEN_GUESS_H
#define TOOLS_GEN_GUESS_H

#include "source/gen/counts.h"

typedef enum role { ROLE_HOST_ONLY, ROLE_INSIDE, ROLE_STRING, ROLE_ONE, ROLE_ARRAY } role;

typedef struct guess {
    role role;
    count count;       /* of an array */
    const char *doubt; /* NULL if the header states it */
} guess;

/* `pointer` is the member's type, or one that it holds or points to. */
guess guess_pointer(const field *f, const type *pointer, count length);

/* When `alternative` is the one in use, in a union that is or is in `f`. NULL if nothing says. */
const char *guess_condition(const field *f, const member *alternative);

#endif
