/* A tree of cells on the host, and its twin: a second copy that ferry never sees. Kernels run on
 * the twin as they do on the device, so it says what a pull must leave. */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include "support/dice.h"

#include <ferry.h>

enum { MOST_CHILDREN = 4, VALUES = 2, LOG_SIZE = 8 };
enum tag { NUMBER, TEXT, CELL };

struct value {
    int tag, serial;
    union {
        uintptr_t number;
        char *text;
        struct cell *cell;
    } as;
};

struct row {
    int key, count;
    int *items;
};

struct cell {
    int weight, note; /* kernels change the first, and the host the second */
    int child_count, row_count;
    struct cell *children[MOST_CHILDREN];
    struct value values[VALUES];
    struct row *rows;
    char *cursor;
    char log[LOG_SIZE]; /* last, so that its end is the cell's */
};

typedef enum block_kind { OF_CELL, OF_ROWS, OF_PLAIN } block_kind;

/* The twin's copy of a block follows its record. */
typedef struct pair {
    struct pair *next;
    char *host;
    size_t size;
    block_kind kind;
    bool is_reached;
    _Alignas(16) char twin[];
} pair;

typedef struct world {
    pair *live, *retired;
    struct cell *root; /* the twin's */
    dice rolls;
    char *gapless_heap; /* or NULL, for malloc's */
    size_t used;
} world;

static inline pair *pair_of(const void *twin)
{
    return (pair *)((uintptr_t)twin - offsetof(pair, twin));
}

static inline void *host_of(const void *twin)
{
    return twin ? pair_of(twin)->host : NULL;
}

void world_create(world *self, uint64_t seed, size_t cells);
void world_destroy(world *self);

ferry_mirror *world_send(const world *self, ferry_device *device, ferry_send_options options);

/* These change both copies. The first needs a push afterwards. */
void world_grow_and_reallocate(world *self);
void world_set_note(struct cell *twin, int note);

/* Fails the test unless the host has what the twin has, in the blocks that were unlinked too. */
void world_check(world *self);

/* Gives up the blocks that world_check found unlinked. Some are freed. The rest are filled with
 * junk, which must still be there at the end. */
void world_free_unlinked(world *self);

/* Of every live host byte. */
uint64_t world_digest(const world *self);

#endif
