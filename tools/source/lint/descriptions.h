/* The FERRY_TYPEs of a file, and the place that each of their lines names. */
#ifndef TOOLS_LINT_DESCRIPTIONS_H
#define TOOLS_LINT_DESCRIPTIONS_H

#include "source/model.h"

/* The described object, or what is `depth` pointers away from it by way of `field`. All elements
 * of an array that is pointed to count as the first. */
typedef struct region {
    CXCursor field;
    unsigned depth;
} region;

/* In bits. An index that is not constant makes it every `stride` bits, up to `last`. */
typedef struct place {
    bool is_known;
    region in;
    uint64_t first, last, stride;
} place;

typedef enum line_kind {
    LINE_PLAIN,   /* FERRY_ARRAY, FERRY_BYTES */
    LINE_OBJECTS, /* FERRY_ONE, FERRY_MANY */
    LINE_INCLUDE,
    LINE_INCLUDE_BYTES,
    LINE_VALUE,
    LINE_OTHER
} line_kind;

typedef struct line {
    line_kind kind;
    CXCursor operand; /* the field, or the address that is included */
    place named;      /* the field, or what is at that address */
    place target;     /* what the field points to */
    char *type_name;  /* the description that it uses, or NULL */
} line;

typedef struct description {
    char *name;
    CXCursor body;
    const type *described;
    line *lines;
    size_t line_count;
} description;

typedef struct description_list {
    model *types; /* NULL if there are no descriptions */
    description *items;
    size_t count;
} description_list;

description_list descriptions_in(const unit *parsed);
void descriptions_free(description_list list);

/* NULL if there is none of that name, or the name is NULL. */
const description *description_named(const description_list *list, const char *name);

bool same_region(region one, region other);

#endif
