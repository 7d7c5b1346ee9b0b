/* A random graph: blocks laid out in one arena, then wired together. */
#ifndef TESTS_GRAPH_H
#define TESTS_GRAPH_H

#include "random/shapes.h"
#include "support/dice.h"

/* A graph with none of these has only aligned single nodes, and keeps to ferry's fastest paths. */
enum feature {
    WITH_ARRAYS = 1, /* and strings, overlaps, interior and end pointers */
    WITH_LARGE_ARRAYS = 2,
    WITH_PACKED = 4,
    WITH_OVER_ALIGNED = 8,
    WITH_SPECIAL_SLOTS = 16,
    WITH_WIDE_GAPS = 32,
    WITH_EVERYTHING = 63
};

/* The first block is an array of this many boughs. */
enum { GRAPH_ROOTS = 6 };

typedef struct block block;

typedef struct graph {
    unsigned features;
    block *blocks;
    size_t block_count;
    unsigned char *arena;
    size_t size;
} graph;

graph graph_create(uint64_t seed, size_t blocks, unsigned features);
void graph_destroy(graph *self);

/* Rewrites the whole arena. One `shape_seed` gives the same links and lengths whatever the values.
 * EDGE_INSIDE is left NULL, since what it may point to is not known yet. */
void graph_wire(const graph *self, uint64_t shape_seed, uint64_t value_seed);

#endif
