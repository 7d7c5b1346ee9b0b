/* Which of a record's integers counts which of its arrays. It is worked out once for the record,
 * since a count that is named after one array is not for the others. */
#ifndef TOOLS_GEN_NEIGHBOURS_H
#define TOOLS_GEN_NEIGHBOURS_H

#include "source/gen/names.h"

/* How an integer's name ties it to an array, from the loosest to the closest. */
typedef enum tie {
    TIED_NOT,
    TIED_BY_PART,  /* `node_count` and `node_ids` */
    TIED_BY_WHOLE, /* `node_count` and `nodes` */
    TIED_EXACTLY   /* `nodes_count` and `nodes` */
} tie;

typedef struct pairing {
    const member *array, *counter;
    tie tie;
    measure measures;
    bool is_borrowed; /* the count is tied more closely to another array */
} pairing;

typedef struct neighbours {
    const member **all;
    pairing *pairings;    /* for each pointer and array; the last has neither */
    const member **bare;  /* counts that name no subject, such as `len` */
    const member **spare; /* counts whose subject is no array here */
    const member *end, *rows, *columns, *lengths; /* each may be NULL */
} neighbours;

const neighbours *neighbours_in(const record *owner);

/* The members that the owner has or takes from anonymous ones. Lists of them end with NULL. */
const member **members_of(const record *owner);

pairing pairing_of(const neighbours *near, const member *array);

#endif
