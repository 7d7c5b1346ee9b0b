/* The cases of ferry_bench steps. */
#ifndef STEPS_H
#define STEPS_H

#include "calls/calls.h"
#include "kernels.h"
#include "shapes/shape.h"

enum { TREE_NODES = 4000000 };

void measure_exchange(const void *unused);
void measure_batches(const void *unused);
void measure_changes(const void *unused);
extern const call_group constant_calls, input_calls, tracked_calls;

static inline target on_gpu(const ferry_device *device, double must, double aim)
{
    return is_gpu(device) ? (target){must, aim} : (target){0};
}

#endif
