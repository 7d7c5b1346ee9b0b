/* Whether two definitions of a record give its bytes the same meaning.
 *
 * Members are paired by name, and the rest by place, so one may be renamed, four floats may stand
 * for a float4, and padding may be spelt out. An integer may hold a pointer of its own size. */
#ifndef TOOLS_COMPARE_H
#define TOOLS_COMPARE_H

#include "source/slots.h"

typedef struct definition {
    const model *model;
    const record *record;
    const char *label; /* follows "on" in a message: "the host", "spir64" */
} definition;

typedef enum difference_kind {
    DIFFERS_NOT,
    DIFFERS_IN_SIZE,      /* of a member */
    DIFFERS_IN_MEANING,   /* the size is the same, but one is a float, say, and the other is not */
    DIFFERS_IN_PRESENCE,  /* only one side has the member */
    DIFFERS_IN_ORDER,     /* of the members */
    DIFFERS_IN_ALIGNMENT, /* the same member, after the same members, is in another place */
    DIFFERS_IN_TAIL,      /* only in the padding at the end of a record */
    DIFFERS_IN_BYTE_ORDER
} difference_kind;

/* Arrays have an entry for each side. A slot that does not apply has no type. */
typedef struct difference {
    difference_kind kind;
    slot cause[2];           /* the first member that differs */
    const record *holder[2]; /* the innermost record that holds it */
    slot moved[2];           /* the first member that is in another place */
} difference;

difference compare_definitions(const definition sides[2]);
void difference_free(difference *found);

/* An error of kind layout-mismatch, at the first side's member, that says why and how to mend it.
 */
json_t *difference_finding(const definition sides[2], const difference *found);

/* The record of `other` that has a name in common with `original`, or NULL. */
const record *counterpart_in(const model *other, const record *original);

#endif
