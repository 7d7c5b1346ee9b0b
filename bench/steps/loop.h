/* A time loop: queries go up, a kernel answers them from a tree, and the answers come down. */
#ifndef LOOP_H
#define LOOP_H

#include "steps.h"

typedef struct loop {
    ferry_device *device;
    struct step host;
    uint32_t steps;
    ferry_mirror *mirror; /* NULL if the loop is written by hand */
    struct step remote;   /* by hand: its buffers on the device */
    struct step *root;
} loop;

/* Each has room for `most` queries, and starts with `count`. */
loop *loop_with_directions(ferry_device *device, struct node *tree, size_t count, size_t most);
loop *loop_without_directions(ferry_device *device, struct node *tree, size_t count);

/* Copies from and to pinned memory, and borrows the tree of a mirror. */
loop *loop_by_hand(const loop *beside, size_t most);

void loop_close(loop *it);

/* The seconds of each way, without the kernel's. */
typedef struct step_cost {
    double up, down;
    size_t bytes_up;
} step_cost;

/* Sends new queries, and checks their answers. */
step_cost take_step(loop *it);

#endif
