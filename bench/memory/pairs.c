/* Allocate and free. */
#include "runtime.h"
#include "sections.h"
#include "support/dice.h"

enum { PAIRS = 1 << 14, WINDOW = 256, LARGEST = 1 << 20 };

typedef struct pairs {
    ferry_device *device;
    ferry_memory_kind kind;
} pairs;

typedef struct window {
    ferry_device *device;
    dice rolls;
    char *blocks[WINDOW];
} window;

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

static double try_window(void *context)
{
    window *live = context;
    const double start = now();
    for (int i = 0; i < PAIRS; i++) {
        const uint64_t roll = dice_roll(&live->rolls);
        char **slot = &live->blocks[roll % WINDOW];
        require_ok(ferry_free(*slot));
        *slot = require_made(ferry_alloc(live->device, char, 1 + roll / WINDOW % LARGEST));
    }
    return (now() - start) / PAIRS;
}

static double time_pairs(const rig *on, ferry_device *device, ferry_memory_kind kind)
{
    const double seconds = warm_median(on, try_pairs, &(pairs){device, kind});
    require(ferry_device_usage(device, kind).blocks == 0, "a block outlived its free");
    return seconds;
}

static double time_window(const rig *on)
{
    window live = {.device = on->cpu};
    const double seconds = warm_median(on, try_window, &live);
    for (size_t i = 0; i < WINDOW; i++)
        require_ok(ferry_free(live.blocks[i]));
    return seconds;
}

static double time_runtime(const rig *on, runtime_call call)
{
    return warm_median(on, runtime_try, &call);
}

static void measure_on_gpu(const rig *on)
{
    const speed_target on_stream = {.must = 15, .aim = 30}, anywhere = {.must = 20, .aim = 100};
    print_times(on, "pair, attached", time_pairs(on, on->attached, FERRY_MEMORY_DEVICE),
                time_runtime(on, RUNTIME_MALLOC_ASYNC), on_stream, "cudaMallocAsync, pool kept");
    print_times(on, "pair, opened", time_pairs(on, on->opened, FERRY_MEMORY_DEVICE),
                time_runtime(on, RUNTIME_MALLOC), anywhere, "cudaMalloc, neighbour live");
    print_times(on, "pair, pinned", time_pairs(on, on->opened, FERRY_MEMORY_PINNED),
                time_runtime(on, RUNTIME_HOST_ALLOC), anywhere, "cudaHostAlloc, neighbour live");
    print_times(on, "asking about a capture", 0, time_runtime(on, RUNTIME_IS_CAPTURING),
                (speed_target){0}, "one cuStreamIsCapturing");
    print_times(on, "asking about a reset", 0, time_runtime(on, RUNTIME_CONTEXT_ID),
                (speed_target){0}, "one cuCtxGetId");
}

void measure_pairs(const rig *on)
{
    if (is_gpu(on->opened))
        measure_on_gpu(on);
    const speed_target twice = {.must = 2};
    print_times(on, "cpu pair, 64 B", time_pairs(on, on->cpu, FERRY_MEMORY_DEVICE), 52e-9, twice,
                "UMF, quoted");
    print_times(on, "cpu pair, to 1 MiB, 256 live", time_window(on), 62e-9, twice, "UMF, quoted");
}
