/* ferry_bench steps: programs that send much once, and then exchange a little at every step. */
#include "steps.h"

static const bench_case cases[] = {
    {"exchange", "1 MB of inputs and 1 MB of results, beside a constant tree of so many nodes",
     measure_exchange, NULL},
    {"batches", "the same, with batches that grow and shrink", measure_batches, NULL},
    {"particles", "particles that point into a constant mesh, and move", measure_particles, NULL},
    {"changes", "ferry_pull_changes of a scattered tree, 4M nodes", measure_changes, NULL},
    {"constant", "calls beside a constant tree of so many nodes", measure_calls, &constant_calls},
    {"inputs", "calls with so many bytes of inputs, and of results", measure_calls, &input_calls},
    {"tracked", "calls on a tracked tree of so many nodes", measure_calls, &tracked_calls},
    {0},
};

const command steps_command = {"steps", "time steps: directions, and pulling only changes", cases};
