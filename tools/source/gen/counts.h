/* Finds the length of an array among its neighbours: what the header states, or else a guess. */
#ifndef TOOLS_GEN_COUNTS_H
#define TOOLS_GEN_COUNTS_H

#include "source/gen/mark.h"
#include "source/gen/neighbours.h"

/* A member, and how a body reaches it and its neighbours. */
typedef struct field {
    const record *owner; /* the nearest record that is not an anonymous member */
    const neighbours *near;
    const char *prefix; /* "self->" */
    const member *m;
} field;

/* With no member yet. */
field field_in(const record *owner, const char *prefix);

typedef enum evidence {
    NO_COUNT,
    SOME_COUNT,    /* a neighbour counts something */
    BARE_COUNT,    /* and names no other subject */
    RELATED_COUNT, /* it has a word of the member's name */
    OWN_COUNT,     /* a name or a comment ties it to this member */
    STATED_COUNT   /* by counted_by or sized_by */
} evidence;

typedef struct count {
    evidence evidence;
    const char *expression;
    mark mark;
    bool in_bytes;
} count;

count count_of(const field *f);

/* Of row `index`, where the member holds or points to pointers. */
count count_of_row(const field *f, const char *index);

#endif
