/* From random interior pointers to their blocks. */
#include "runtime.h"
#include "sections.h"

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
    return 1 + (index * 2654435761U >> 16) % LARGEST;
}

static field make_field(ferry_device *device, size_t count, bool by_runtime)
{
    field made = {.raw = by_runtime ? device : NULL, .passes = 1};
    made.block_count = options.quick ? count / 1000 : count;
    made.probe_count = count > LEAST_PROBES ? count : LEAST_PROBES;
    if (options.quick)
        made.probe_count /= 1000;
    else if (!by_runtime)
        made.passes = LOOKUPS_OF_A_THREAD / made.probe_count;

    made.blocks = require_memory(calloc(made.block_count, sizeof(char *)));
    for (size_t i = 0; i < made.block_count; i++)
        made.blocks[i] = by_runtime ? raw_alloc(device, size_of_block(i))
                                    : require_made(ferry_alloc(device, char, size_of_block(i)));

    made.probes = require_memory(calloc(made.probe_count, sizeof(char *)));
    for (size_t i = 0; i < made.probe_count; i++) {
        const size_t block = random_below(made.block_count), size = size_of_block(block);
        made.probes[i] = made.blocks[block] + random_below(size);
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

static void compare(ferry_device *device, size_t count)
{
    double by_runtime = 0;
    if (is_gpu(device)) {
        field theirs = make_field(device, count, true);
        by_runtime = warm_median(try_runtime, &theirs);
        free_field(&theirs);
    }
    field ours = make_field(device, count, false);
    const double alone = warm_median(try_ferry, &ours);
    report_times("where", ours.block_count, alone, by_runtime,
                 is_gpu(device) ? "cudaPointerGetAttributes" : NULL);
    report_times("where, 8 threads at once", ours.block_count, warm_median(try_threads, &ours),
                 alone, "one thread");
    free_field(&ours);
}

void measure_lookups(const void *unused)
{
    (void)unused;
    ferry_device *device = take_turn();
    compare(device, 1000);
    compare(device, 100000);
    require_ok(ferry_close(device));
}
