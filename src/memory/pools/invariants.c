#include "memory/pools/invariants.h"

#include <stdio.h>

#define REQUIRE(rule)                                                               \
    do {                                                                            \
        if (!(rule)) {                                                              \
            (void)fprintf(stderr, "ferry: a pool has broken its rule %s\n", #rule); \
            return false;                                                           \
        }                                                                           \
    } while (0)

/* What going through the segments finds, to hold against the pool's own counts and lists. */
typedef struct census {
    size_t held, blocks, live_bytes;
    size_t delayed; /* blocks that are neither live nor free */
    size_t open_slabs, free_runs;
} census;

static size_t chain_length(const fy_record *record)
{
    size_t length = 0;
    for (; record; record = record->next)
        length++;
    return length;
}

static bool slab_is_sound(const fy_pool *pool, const fy_run *run, census *seen)
{
    const fy_slab *slab = run->slab;
    REQUIRE(slab->pool == pool && slab->run == run && slab->segment == &run->tract->segment);
    REQUIRE(slab->base == (uintptr_t)run->address && slab->size <= run->size);
    REQUIRE(slab->used + chain_length(slab->free) == slab->count);
    REQUIRE(slab->used > 0 || slab->listed_as_empty);
    size_t live = 0;
    for (const fy_record *record = slab->records; record < slab->records + slab->count; record++) {
        if (record->size == FY_NOT_LIVE)
            continue;
        REQUIRE(record->size <= slab->block_size);
        REQUIRE((uintptr_t)fy_record_address(record) % FY_BLOCK_UNIT == 0);
        live++;
        seen->live_bytes += record->size;
    }
    REQUIRE(live <= slab->used);
    seen->blocks += live;
    seen->delayed += slab->used - live;
    seen->open_slabs += slab->free != NULL;
    return true;
}

/* Runs cover their segment with no gap, and free ones are never neighbours. */
static bool tract_is_sound(const fy_pool *pool, const fy_tract *tract, census *seen)
{
    const char *next = tract->segment.address;
    for (const fy_run *run = tract->first; run; run = run->after) {
        REQUIRE(run->tract == tract && run->address == next && run->size > 0);
        REQUIRE(!run->after || (run->after->before == run && (run->slab || run->after->slab)));
        REQUIRE(tract->use == FY_TRACT_SHARED || (run->slab && !run->after));
        if (run->slab && !slab_is_sound(pool, run, seen))
            return false;
        seen->free_runs += !run->slab;
        next += run->size;
    }
    REQUIRE(next == tract->segment.address + tract->segment.size);
    seen->held += tract->segment.size;
    return true;
}

static bool bins_are_sound(const fy_bins *bins, size_t *runs)
{
    for (unsigned bin = 0; bin < FY_RUN_BINS; bin++) {
        REQUIRE((bins->filled[bin / 64] >> bin % 64 & 1) == (bins->runs[bin] != NULL));
        for (const fy_run *run = bins->runs[bin]; run; run = run->next, ++*runs)
            REQUIRE(!run->slab && run->tract->bins == bins);
    }
    return true;
}

static bool lists_are_sound(const fy_pool *pool, const census *seen)
{
    size_t open_slabs = 0;
    for (unsigned size_class = 0; size_class <= FY_LARGE_CLASS; size_class++)
        for (const fy_slab *slab = pool->open[size_class]; slab; slab = slab->next, open_slabs++)
            REQUIRE(slab->free && slab->size_class == size_class);
    REQUIRE(open_slabs == seen->open_slabs);
    REQUIRE(chain_length(pool->delayed) + chain_length(pool->awaited) == seen->delayed);
    size_t free_runs = 0;
    if (!bins_are_sound(&pool->runs.short_runs, &free_runs) ||
        !bins_are_sound(&pool->runs.long_runs, &free_runs))
        return false;
    REQUIRE(free_runs == seen->free_runs);
    return true;
}

static bool is_sound(const fy_pool *pool)
{
    census seen = {0};
    for (const fy_tract *tract = pool->runs.tracts; tract; tract = tract->next)
        if (!tract_is_sound(pool, tract, &seen))
            return false;
    REQUIRE(seen.held == pool->runs.held);
    REQUIRE(seen.blocks == pool->blocks && seen.live_bytes == pool->live_bytes);
    REQUIRE(pool->live_bytes <= pool->peak_bytes);
    return lists_are_sound(pool, &seen);
}

bool fy_pool_is_sound(fy_pool *pool)
{
    fy_mutex_lock(&pool->supply);
    fy_spin_lock(&pool->lock);
    const bool sound = is_sound(pool);
    fy_spin_unlock(&pool->lock);
    fy_mutex_unlock(&pool->supply);
    return sound;
}
