/* Allocate and free. */
#include "runtime.h"
#include "sections.h"

enum { PAIRS = 1 << 14 };

typedef struct pairs {
    ferry_device *device;
    ferry_memory_kind kind;
} pairs;

static inline char *take(const pairs *from)
{
    char *block = from->kind == FERRY_MEMORY_PINNED
                      ? ferry_alloc_pinned(from->device, char, PAIR_BYTES)
                      : ferry_alloc(from->device, char, PAIR_BYTES);
    return require_made(block);
}

static double try_pairs(void *context)
{
    const pairs *from = context;
    char *neighbour = take(from);
    const double start = now();
    for (int i = 0; i < PAIRS; i++)
        require_ok(ferry_free(take(from)));
    const double seconds = now() - start;
    require_ok(ferry_free(neighbour));
    return seconds / PAIRS;
}

static void compare(const char *operation, pairs from, runtime_call call, const char *against)
{
    const double seconds = warm_median(try_pairs, &from);
    require(ferry_device_usage(from.device, from.kind).blocks == 0, "a block outlived its free");
    if (is_gpu(from.device))
        report_times(operation, PAIR_BYTES, seconds, warm_median(runtime_try, &call), against);
    else
        report_times(operation, PAIR_BYTES, seconds, 0, NULL);
}

void measure_pairs(const void *unused)
{
    (void)unused;
    ferry_device *opened = take_turn();
    if (is_gpu(opened)) {
        ferry_device *attached = runtime_attach();
        compare("alloc + free, attached", (pairs){attached, FERRY_MEMORY_DEVICE},
                RUNTIME_MALLOC_ASYNC, "cudaMallocAsync, pool kept");
        require_ok(ferry_close(attached));
    }
    compare("alloc + free", (pairs){opened, FERRY_MEMORY_DEVICE}, RUNTIME_MALLOC,
            "cudaMalloc, neighbour live");
    compare("alloc_pinned + free", (pairs){opened, FERRY_MEMORY_PINNED}, RUNTIME_HOST_ALLOC,
            "cudaHostAlloc, neighbour live");
    require_ok(ferry_close(opened));
}
