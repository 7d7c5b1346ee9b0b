/* ferry_bench memory: ferry's memory calls beside CUDA's. */
#include "sections.h"

double warm_median(trial *run, void *context)
{
    run(context);
    return median_seconds(run, context, options.quick ? 0 : 0.02);
}

void report_times(const char *operation, size_t size, double ferry, double baseline,
                  const char *against)
{
    report(&(result){.operation = operation,
                     .size = size,
                     .ferry = ferry,
                     .baseline = baseline,
                     .against = against});
}

static const bench_case cases[] = {
    {"pairs", "allocate and free; the size is in bytes", measure_pairs, NULL},
    {"copies", "pageable memory each way, 64 B to 256 MiB", measure_copies, NULL},
    {"relaunch", "a kernel that runs until it clears a flag", measure_relaunch, NULL},
    {"lookups", "ferry_where of interior pointers, among so many blocks", measure_lookups, NULL},
    {"holding", "memory held under random sizes and lifetimes, on cpu", measure_holding, NULL},
    {"mirrors", "host memory kept by mirrors of a few objects", measure_mirrors, NULL},
    {0},
};

const command memory_command = {"memory", "allocation, copies and lookups beside CUDA's", cases};
