/* A structure whose counters a kernel raises, and the ways to take it there and back. */
#ifndef TRIP_H
#define TRIP_H

#include "kernels.h"
#include "workload.h"

typedef struct cargo {
    void *root;
    size_t count, threads;
    size_t image_bytes;  /* enough for either hand-written copy */
    uint32_t **counters; /* on the host, `count` of them */
    uint32_t *expected;  /* what one kernel adds to each */

    /* For the hand-written copies. A flatten says which part of the image must come back. */
    image image;
    uint32_t **origins;
    void *results;
    size_t results_size;
} cargo;

/* The root is at the start of the image. */
typedef struct hand_route {
    void (*flatten)(cargo *load);
    launcher *launch;
    void (*write_back)(const cargo *load);
} hand_route;

typedef struct routes {
    ferry_mirror *(*send)(ferry_device *device, void *root);
    hand_route pointers, indices; /* a mirror has the same kernel as `pointers` */
} routes;

extern const routes tree_routes, graph_routes;

/* These are given `count`, `threads` and the arrays, and fill in the rest. */
void build_scattered_tree(cargo *load);
void build_ordered_tree(cargo *load);
void build_graph(cargo *load);

#endif
