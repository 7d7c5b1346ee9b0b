/* What the kernels of ferry_bench steps work on. */
#ifndef STEPS_KERNELS_H
#define STEPS_KERNELS_H

#include "bench.h"
#include "kernel.h"
#include "raw.h"
#include "shapes/structs.h"

#include <ferry.h>

#ifdef __cplusplus
extern "C" {
#endif

struct step {
    struct node *tree;
    uint32_t *queries, *answers;
    size_t count;
};

static inline ferry_device *take_turn_with_kernels(void)
{
    ferry_device *device = take_turn();
    require(!raw_is_opencl(device), "this case has kernels for cpu and cuda only");
    return device;
}

/* A case that has kernels of its own. */
void measure_particles(const void *unused);

/* Both wait for their kernel. */

/* Each answer is its query plus the id of the root's second child. */
void answer_queries(ferry_device *device, void *step, size_t count);

/* Adds 1 to the value of the first `count` nodes in an array of pointers on the device. */
void raise_values(ferry_device *device, struct node **nodes, size_t count);

#ifdef __cplusplus
}
#endif

#endif
