/* The naive reference: what ferry should do to a graph, worked out byte by byte. Places are offsets
 * into the graph's arena. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "random/graph.h"

typedef enum role {
    UNSENT,
    VALUE,
    SLOT_TAIL, /* the rest are the first byte of a slot */
    LINK,
    EMPTY, /* a link with a count of 0 */
    OUT,
    SET,
    KEEP,
    SCRATCH
} role;

/* What is known of the objects that begin or end at one place. */
typedef struct place {
    uint16_t alignment; /* 0 where none begins */
    uint16_t walked_as; /* a bit for each shape */
    bool is_end;        /* of an array, or the target of a FERRY_INSIDE */
    bool is_inside;     /* a slot that FERRY_INSIDE describes */
    bool is_read;       /* by a description: a count, or what kind of slot this is */
    uint8_t spare_for;  /* 1 + the shape of a FERRY_ONE that was NULL when it was sent */
} place;

typedef struct range {
    size_t begin, end;
} range;

/* Sent bytes with unsent ones on both sides. */
typedef struct run {
    range bytes;
    bool is_large_array; /* and nothing else */
} run;

typedef struct object {
    size_t offset;
    shape_id shape;
} object;

typedef struct model {
    const graph *graph;
    uint8_t *roles;
    place *places;
    run *runs;
    struct object *objects;
    size_t run_count, object_count;
    /* What each side should hold. Links are host addresses on both. */
    unsigned char *host, *device;
} model;

/* Walks the graph as a send does, after aiming its EDGE_INSIDE slots. */
model model_create(const graph *of, uint64_t seed);
void model_destroy(model *self);

static inline size_t role_width(uint8_t of)
{
    return of > SLOT_TAIL ? sizeof(void *) : 1;
}

static inline range model_everything(const model *self)
{
    return (range){0, self->graph->size};
}

static inline uintptr_t load_word(const unsigned char *from)
{
    uintptr_t word = 0;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline void store_word(unsigned char *to, uintptr_t word)
{
    memcpy(to, &word, sizeof word);
}

/* An address that a link may hold: a sent byte, or an end. */
uintptr_t model_choose_target(const model *self, dice *rolls);

/* Part of one run, which splits no slot. */
range model_choose_range(const model *self, dice *rolls);

void model_push(model *self, range bytes);
void model_pull(model *self, range bytes);

/* These change `host` or `device`: many places or few, as the dice fall. They unlink nothing, and
 * leave the descriptions true; tests/twin has the kernels that do more. */
void model_edit_values(const model *self, dice *rolls, unsigned char *side);
void model_edit_links(const model *self, dice *rolls, unsigned char *side, range bytes);

#endif
