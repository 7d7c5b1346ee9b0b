/* How much more than the live bytes the pool holds. No block is touched, so it costs no memory. */
#include "sections.h"

#include <math.h>

enum { LIVE_BYTES = 1100 << 20, MOST_BLOCKS = 1 << 18, PHASES = 8, FEWEST_IN_PHASE = 250 };

typedef size_t size_source(size_t largest, size_t phase);

static size_t uniform(size_t largest, size_t phase)
{
    (void)phase;
    return 1 + random_below(largest);
}

static size_t log_uniform(size_t largest, size_t phase)
{
    (void)phase;
    return (size_t)pow((double)largest, random_fraction());
}

/* Near one size for a while, and then near another. */
static size_t in_phases(size_t largest, size_t phase)
{
    static const unsigned halvings[PHASES] = {10, 4, 8, 0, 11, 6, 2, 9};
    const size_t most = largest >> halvings[phase];
    return most - random_below(most / 2);
}

static char *blocks[MOST_BLOCKS];
static size_t block_count;

static ferry_usage usage_of(ferry_device *device)
{
    return ferry_device_usage(device, FERRY_MEMORY_DEVICE);
}

static void free_any(void)
{
    char **victim = &blocks[random_below(block_count)];
    require_ok(ferry_free(*victim));
    *victim = blocks[--block_count];
}

/* A phase allocates twice what is live, so most of the last one's blocks die in it. */
static void churn(const char *spread, size_source *next_size, size_t largest)
{
    const size_t most_live = unless_quick(LIVE_BYTES);
    ferry_device *device = raw_open("cpu");
    size_t most_held = 0;
    for (size_t phase = 0; phase < PHASES; phase++) {
        for (uint64_t made = 0, bytes = 0; made < FEWEST_IN_PHASE || bytes / 2 < most_live;
             made++) {
            const size_t size = next_size(unless_quick(largest), phase);
            while (block_count == MOST_BLOCKS || usage_of(device).live_bytes + size > most_live)
                free_any();
            blocks[block_count++] = require_made(ferry_alloc(device, char, size));
            bytes += size;
            const size_t held = usage_of(device).held_bytes;
            most_held = held > most_held ? held : most_held;
        }
    }
    const size_t peak = usage_of(device).peak_bytes;
    require(most_held >= peak, "the pool claims to hold less than is live");
    while (block_count)
        free_any();
    require_ok(ferry_close(device));
    const phrase operation = phrase_of("held, %s to %zu MiB", spread, largest >> 20);
    report(&(result){.operation = operation.text,
                     .ferry = (double)most_held,
                     .baseline = (double)peak,
                     .against = "the most that was live",
                     .compare = AS_LARGE});
}

void measure_holding(const void *unused)
{
    (void)unused;
    require_ok(ferry_close(take_turn()));
    for (unsigned bits = 20; bits <= 28; bits += 4) {
        churn("uniform", uniform, (size_t)1 << bits);
        churn("log-uniform", log_uniform, (size_t)1 << bits);
    }
    churn("in phases", in_phases, 64 << 20);
}
