#include "support/churn.h"

#include <stdlib.h>

/* A phase allocates twice what is live, so most of the last one's blocks die in it. */
enum { PHASES = 8, LEAST_BLOCKS_IN_PHASE = 250, MOST_BLOCKS = 1 << 18 };

typedef struct block {
    char *address;
    size_t size;
} block;

typedef struct population {
    ferry_device *device;
    dice rolls;
    block *blocks;
    size_t count, live, peak_live, peak_held;
} population;

static size_t size_near(dice *rolls, unsigned bits)
{
    const size_t half = (size_t)1 << (bits - 1);
    return half + dice_below(rolls, half + 1);
}

size_t log_uniform_size(dice *rolls, unsigned bits)
{
    return size_near(rolls, 1 + (unsigned)dice_below(rolls, bits));
}

static size_t next_size(dice *rolls, const churn *kind, unsigned phase)
{
    static const unsigned bits_below_largest[PHASES] = {10, 4, 8, 0, 11, 6, 2, 9};
    switch (kind->spread) {
    case SIZES_UNIFORM:
        return 1 + dice_below(rolls, (size_t)1 << kind->largest_bits);
    case SIZES_LOG_UNIFORM:
        return log_uniform_size(rolls, kind->largest_bits);
    default:
        return size_near(rolls, kind->largest_bits - bits_below_largest[phase]);
    }
}

static bool free_any(population *all)
{
    block *victim = &all->blocks[dice_below(&all->rolls, all->count)];
    const ferry_status status = ferry_free(victim->address);
    all->live -= victim->size;
    *victim = all->blocks[--all->count];
    return status == FERRY_OK;
}

static bool add(population *all, size_t size, size_t most_live)
{
    while (all->count == MOST_BLOCKS || (all->count > 0 && all->live + size > most_live))
        if (!free_any(all))
            return false;
    char *address = ferry_alloc(all->device, char, size);
    if (!address)
        return false;
    all->blocks[all->count++] = (block){address, size};
    all->live += size;

    const size_t held = ferry_device_usage(all->device, FERRY_MEMORY_DEVICE).held_bytes;
    all->peak_held = held > all->peak_held ? held : all->peak_held;
    all->peak_live = all->live > all->peak_live ? all->live : all->peak_live;
    return true;
}

static bool run_phase(population *all, const churn *kind, unsigned phase, size_t live_bytes)
{
    uint64_t allocated = 0;
    for (size_t i = 0; i < LEAST_BLOCKS_IN_PHASE || allocated / 2 < live_bytes; i++) {
        const size_t size = next_size(&all->rolls, kind, phase);
        if (!add(all, size, live_bytes))
            return false;
        allocated += size;
    }
    return true;
}

double churn_overhead(ferry_device *device, const churn *kind, size_t live_bytes)
{
    population all = {.device = device, .blocks = calloc(MOST_BLOCKS, sizeof(block))};
    bool worked = all.blocks != NULL;
    for (unsigned phase = 0; worked && phase < PHASES; phase++)
        worked = run_phase(&all, kind, phase, live_bytes);
    while (all.count > 0)
        worked = free_any(&all) && worked;
    free(all.blocks);
    return worked ? (double)all.peak_held / (double)all.peak_live : 0;
}
