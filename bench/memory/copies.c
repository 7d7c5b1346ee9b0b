/* Pageable memory to the device and back. */
#include "runtime.h"
#include "sections.h"
#include "support/dice.h"

enum { SMALLEST = 64, LARGEST = 256 << 20, LARGEST_IF_QUICK = 1 << 20 };

/* Taking at most 1.1 times as long. */
static const speed_target no_slower = {.must = 0.91};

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
    if (t->up)
        raw_upload(t->device, t->remote, t->host, t->size);
    else
        raw_download(t->device, t->host, t->remote, t->size);
    return now() - start;
}

/* cudaMemcpy may return before an upload has arrived, and ferry_copy does not. */
static double try_raw_and_wait(void *context)
{
    const double start = now();
    try_raw(context);
    runtime_wait();
    return now() - start;
}

/* Both ways of one size, with ferry's first, so that the check sees only what it copied. */
typedef struct round_trip {
    transfer ways[2];
    double ferry[2];
} round_trip;

static round_trip time_ferry(const rig *on, transfer up, char *back)
{
    round_trip trip = {.ways = {up, {up.device, back, up.remote, up.size, false}}};
    require_ok(ferry_fill(up.remote, 0, up.size));
    memset(back, 0, up.size);
    for (size_t i = 0; i < 2; i++)
        trip.ferry[i] = warm_median(on, try_ferry, &trip.ways[i]);
    require(memcmp(up.host, back, up.size) == 0, "ferry_copy brought back other bytes");
    return trip;
}

static phrase name_of(const transfer *t, const char *device)
{
    static const char *const units[] = {"B", "KiB", "MiB"};
    const unsigned unit = (t->size >= 1 << 10 ? 1U : 0U) + (t->size >= 1 << 20 ? 1U : 0U);
    return phrase_of("%s %zu %s, %s", t->up ? "up" : "down", t->size >> 10 * unit, units[unit],
                     device);
}

static void print_attached(const rig *on, transfer *t, double ferry)
{
    const double as_it_is = warm_median(on, try_raw, t);
    if (!is_gpu(t->device)) {
        print_times(on, name_of(t, "cpu").text, ferry, as_it_is, (speed_target){0}, "memcpy");
        return;
    }
    const double waited = warm_median(on, try_raw_and_wait, t);
    const phrase note = phrase_of("cudaMemcpy; and a wait %s, %s", duration(waited).text,
                                  number(waited / ferry, "x").text);
    print_times(on, name_of(t, "attached").text, ferry, as_it_is, no_slower, note.text);
}

static void measure_attached(const rig *on, char *source, char *back, size_t largest)
{
    char *remote = require_made(ferry_alloc(on->attached, char, largest));
    for (size_t size = SMALLEST; size <= largest; size *= 4) {
        round_trip trip =
            time_ferry(on, (transfer){on->attached, source, remote, size, true}, back);
        for (size_t i = 0; i < 2; i++)
            print_attached(on, &trip.ways[i], trip.ferry[i]);
    }
    require_ok(ferry_free(remote));
}

static void measure_opened(const rig *on, char *source, char *back, size_t size)
{
    char *remote = require_made(ferry_alloc(on->opened, char, size));
    char *pinned = raw_alloc_pinned(on->opened, size);
    round_trip trip = time_ferry(on, (transfer){on->opened, source, remote, size, true}, back);
    for (size_t i = 0; i < 2; i++) {
        transfer *t = &trip.ways[i];
        const phrase name = name_of(t, "opened");
        print_times(on, name.text, trip.ferry[i], warm_median(on, try_raw, t),
                    (speed_target){.must = 2}, "cudaMemcpy");
        t->host = pinned;
        print_times(on, name.text, trip.ferry[i], warm_median(on, try_raw, t),
                    (speed_target){.aim = 90, .of_link = true}, "cudaMemcpy of pinned memory");
    }
    require_ok(ferry_free(remote));
}

void measure_copies(const rig *on)
{
    const size_t size = on->quick ? LARGEST_IF_QUICK : LARGEST;
    uint64_t *source = require_memory(malloc(size));
    char *back = require_memory(malloc(size));
    for (size_t i = 0; i < size / sizeof *source; i++)
        source[i] = dice_mix(i + 1);
    measure_attached(on, (char *)source, back, size);
    if (is_gpu(on->opened))
        measure_opened(on, (char *)source, back, size);
    free(source);
    free(back);
}
