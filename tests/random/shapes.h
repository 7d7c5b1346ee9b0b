/* The objects of a random graph. Each slot says how it is to be described, so that a few types
 * give every mixture of descriptions. */
#ifndef TESTS_SHAPES_H
#define TESTS_SHAPES_H

#include <ferry.h>

typedef enum edge_kind {
    EDGE_ONE,
    EDGE_MANY,
    EDGE_INCLUDE, /* the slot itself is FERRY_SET to NULL */
    EDGE_WORDS,
    EDGE_BYTES,
    EDGE_STRING,
    EDGE_INSIDE,
    EDGE_OUT,
    EDGE_SET, /* to the count */
    EDGE_KEEP,
    EDGE_SCRATCH
} edge_kind;

enum { EDGE_SIZE = 16 };

#pragma pack(push, 1)
typedef struct edge {
    union {
        void *target;
        uint32_t *words;
    };
    uint32_t count;
    uint8_t kind, shape;
} edge;
#pragma pack(pop)

/* name, size, alignment, the first edge's offset, edges, bytes from one edge to the next.
 * A twig is one edge, so it is also a member of every shape whose edges are aligned. */
#define SHAPES(X)                    \
    X(twig, EDGE_SIZE, 8, 0, 1, 0)   \
    X(bough, 56, 8, 0, 3, EDGE_SIZE) \
    X(packed, 37, 1, 3, 2, 17)       \
    X(wide, 448, 64, 8, 2, 416)      \
    X(tile, 1024, 1024, 0, 3, 504)

#define SHAPE_ENUMERATOR(name, ...) SHAPE_##name,
typedef enum shape_id { SHAPES(SHAPE_ENUMERATOR) SHAPE_COUNT } shape_id;

typedef struct shape {
    size_t size, alignment, first_edge, edges, edge_stride;
} shape;

extern const shape shapes[SHAPE_COUNT];

static inline size_t shape_edge(const shape *of, size_t index)
{
    return of->first_edge + index * of->edge_stride;
}

ferry_mirror *send_boughs(ferry_device *device, const void *roots, size_t count, int threads);

#endif
