/* Pageable memory to the device and back. */
#include "runtime.h"
#include "sections.h"

enum { SMALLEST = 64, LARGEST = 256 << 20, LARGEST_IF_QUICK = 1 << 20 };

typedef struct transfer {
    ferry_device *device;
    char *host, *remote;
    size_t size;
    bool up;
} transfer;

static double try_ferry(void *context)
{
    const transfer *t = context;
    const double start = now();
    require_ok(t->up ? ferry_copy(t->remote, t->host, t->size)
                     : ferry_copy(t->host, t->remote, t->size));
    return now() - start;
}

static double try_raw(void *context)
{
    const transfer *t = context;
    const double start = now();
    if (t->up) {
        raw_upload(t->device, t->remote, t->host, t->size);
        raw_wait(t->device); /* as ferry_copy does */
    } else {
        raw_download(t->device, t->host, t->remote, t->size);
    }
    return now() - start;
}

/* Both ways of one size, with ferry's first, so that the check sees only what it copied. */
typedef struct round_trip {
    transfer ways[2];
    double ferry[2];
} round_trip;

static round_trip time_ferry(transfer up, char *back)
{
    round_trip trip = {.ways = {up, {up.device, back, up.remote, up.size, false}}};
    require_ok(ferry_fill(up.remote, 0, up.size));
    memset(back, 0, up.size);
    for (size_t i = 0; i < 2; i++)
        trip.ferry[i] = warm_median(try_ferry, &trip.ways[i]);
    require(memcmp(up.host, back, up.size) == 0, "ferry_copy brought back other bytes");
    return trip;
}

/* With `pinned`, also beside the bus alone. */
static void compare(transfer up, char *back, const char *how, char *pinned)
{
    round_trip trip = time_ferry(up, back);
    for (size_t i = 0; i < 2; i++) {
        transfer *t = &trip.ways[i];
        const phrase operation = phrase_of("copy %s%s", t->up ? "up" : "down", how);
        report_times(operation.text, t->size, trip.ferry[i], warm_median(try_raw, t),
                     is_gpu(t->device) ? "cudaMemcpy, until it has arrived" : "memcpy");
        t->host = pinned;
        if (pinned)
            report_times(operation.text, t->size, trip.ferry[i], warm_median(try_raw, t),
                         "the bus alone (pinned)");
    }
}

void measure_copies(const void *unused)
{
    (void)unused;
    const size_t largest = options.quick ? LARGEST_IF_QUICK : LARGEST;
    char *source = require_memory(malloc(largest)), *back = require_memory(malloc(largest));
    for (size_t i = 0; i < largest / sizeof(uint32_t); i++)
        ((uint32_t *)source)[i] = (uint32_t)random_below(UINT32_MAX);
    ferry_device *opened = take_turn();
    require(!raw_is_opencl(opened), "the command opencl times copies on OpenCL");

    ferry_device *device = is_gpu(opened) ? runtime_attach() : opened;
    char *remote = require_made(ferry_alloc(device, char, largest));
    for (size_t size = SMALLEST; size <= largest; size *= 4)
        compare((transfer){device, source, remote, size, true}, back,
                is_gpu(opened) ? ", attached" : "", NULL);
    require_ok(ferry_free(remote));
    if (is_gpu(opened)) {
        require_ok(ferry_close(device));
        remote = require_made(ferry_alloc(opened, char, largest));
        compare((transfer){opened, source, remote, largest, true}, back, "",
                raw_alloc_pinned(opened, largest));
        require_ok(ferry_free(remote));
    }
    require_ok(ferry_close(opened));
    free(source);
    free(back);
}
