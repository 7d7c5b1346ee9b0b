/* From random interior pointers to their blocks. */
#include "runtime.h"
#include "sections.h"
#include "support/dice.h"

#include <pthread.h>

enum { LARGEST = 512, LEAST_PROBES = 1 << 16, THREADS = 8, LOOKUPS_OF_A_THREAD = 1 << 21 };

typedef struct field {
    const ferry_device *raw; /* whose runtime made the blocks, or NULL if ferry did */
    char **blocks, **probes;
    size_t block_count, probe_count;
    uintptr_t sum_of_ends; /* of the probes' blocks */
    size_t passes;         /* over the probes, in a trial */
} field;

static size_t size_of_block(size_t index)
{
    return 1 + (size_t)(dice_mix(index) % LARGEST);
}

static field make_field(const rig *on, ferry_device *device, size_t count, bool by_runtime)
{
    field made = {.raw = by_runtime ? device : NULL, .passes = 1};
    made.block_count = on->quick ? count / 1000 : count;
    made.probe_count = count > LEAST_PROBES ? count : LEAST_PROBES;
    if (on->quick)
        made.probe_count /= 1000;
    else if (!by_runtime)
        made.passes = LOOKUPS_OF_A_THREAD / made.probe_count;

    made.blocks = require_memory(calloc(made.block_count, sizeof(char *)));
    for (size_t i = 0; i < made.block_count; i++)
        made.blocks[i] = by_runtime ? raw_alloc(device, size_of_block(i))
                                    : require_made(ferry_alloc(device, char, size_of_block(i)));

    dice rolls = {0};
    made.probes = require_memory(calloc(made.probe_count, sizeof(char *)));
    for (size_t i = 0; i < made.probe_count; i++) {
        const size_t block = dice_below(&rolls, made.block_count), size = size_of_block(block);
        made.probes[i] = made.blocks[block] + dice_below(&rolls, size);
        made.sum_of_ends += (uintptr_t)made.blocks[block] + size;
    }
    return made;
}

static void free_field(const field *of)
{
    for (size_t i = 0; i < of->block_count; i++) {
        if (of->raw)
            raw_free(of->raw, of->blocks[i]);
        else
            require_ok(ferry_free(of->blocks[i]));
    }
    free((void *)of->blocks);
    free((void *)of->probes);
}

static void *look_up(void *context)
{
    const field in = *(const field *)context;
    uintptr_t sum = 0;
    for (size_t pass = 0; pass < in.passes; pass++) {
        for (size_t i = 0; i < in.probe_count; i++) {
            const ferry_place place = ferry_where(in.probes[i]);
            sum += (uintptr_t)place.base + place.size;
        }
    }
    require(sum == in.sum_of_ends * in.passes, "ferry_where named a wrong block");
    return NULL;
}

static double each_since(double start, const field *in)
{
    return (now() - start) / (double)(in->probe_count * in->passes);
}

static double try_ferry(void *in)
{
    const double start = now();
    look_up(in);
    return each_since(start, in);
}

static double try_threads(void *in)
{
    pthread_t threads[THREADS];
    const double start = now();
    for (size_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, look_up, in) == 0, "cannot start a thread");
    for (size_t i = 0; i < THREADS; i++)
        require(pthread_join(threads[i], NULL) == 0, "lost a thread");
    return each_since(start, in) / THREADS;
}

static double try_runtime(void *context)
{
    const field *in = context;
    const double start = now();
    require(runtime_count_on_device(in->probes, in->probe_count) == in->probe_count,
            "cudaPointerGetAttributes missed a block");
    return each_since(start, in);
}

static double time_on_gpu(const rig *on, size_t count, bool by_runtime)
{
    field in = make_field(on, on->opened, count, by_runtime);
    const double seconds = warm_median(on, by_runtime ? try_runtime : try_ferry, &in);
    free_field(&in);
    return seconds;
}

static void measure_on_gpu(const rig *on, const char *live, size_t count)
{
    print_times(on, phrase_of("where, %s live", live).text, time_on_gpu(on, count, false),
                time_on_gpu(on, count, true), (speed_target){.must = 10, .aim = 30},
                "cudaPointerGetAttributes");
}

static void measure_on_cpu(const rig *on, const char *live, size_t count, double umf)
{
    field in = make_field(on, on->cpu, count, false);
    const double alone = warm_median(on, try_ferry, &in);
    print_times(on, phrase_of("cpu where, %s live", live).text, alone, umf,
                (speed_target){.must = 2}, "UMF, quoted");
    print_times(on, phrase_of("cpu where, %s, %d threads", live, THREADS).text,
                warm_median(on, try_threads, &in), alone, (speed_target){0}, "ferry on one thread");
    free_field(&in);
}

void measure_lookups(const rig *on)
{
    if (is_gpu(on->opened)) {
        measure_on_gpu(on, "1,000", 1000);
        measure_on_gpu(on, "100,000", 100000);
    }
    measure_on_cpu(on, "1,000", 1000, 43e-9);
    measure_on_cpu(on, "1M", 1000000, 480e-9);
}
