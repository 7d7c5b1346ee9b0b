#include "memory/pools/supply.h"

#include "memory/pools/address_map.h"
#include "memory/pools/reclaim.h"
#include "os/error.h"
#include "os/list.h"
#include "os/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SMALLEST_SLAB (64 * FY_KIB)
#define LONGEST_AMONG_OTHERS (10 * FY_MIB)
#define LARGEST_SHARED_SEGMENT (32 * FY_MIB)

_Static_assert(SMALLEST_SLAB / FY_BLOCK_UNIT == FY_MOST_BLOCKS, "the most blocks in a slab");

typedef struct order {
    size_t size;
    fy_origin origin;
    unsigned size_class;
    fy_tract_use use;
    size_t block_size, count, run_size;
    bool frugal; /* memory has run out, so any gap will do, and no more is asked than is needed */
} order;

/* The largest segment that can be cut into runs, leaving room for padding. */
static size_t largest_growth(const fy_pool *pool)
{
    const size_t limit = pool->runs.driver->largest_segment;
    return limit ? (limit - fy_min(limit, 2 * FY_SLAB_PAGE)) / FY_SEGMENT_UNIT * FY_SEGMENT_UNIT
                 : SIZE_MAX;
}

static order order_for(const fy_pool *pool, size_t size, fy_origin origin)
{
    order wanted = {size, origin, fy_class_of_block(pool, size), .count = 1};
    if (wanted.size_class == FY_LARGE_CLASS) {
        wanted.use = FY_TRACT_WHOLE;
        wanted.run_size = wanted.block_size = fy_round_up(size, FY_SEGMENT_UNIT);
    } else {
        /* As many blocks as leave at most a sixteenth of their pages over. */
        wanted.use = FY_TRACT_SHARED;
        wanted.block_size = fy_class_units(wanted.size_class) * FY_BLOCK_UNIT;
        wanted.count = fy_max(SMALLEST_SLAB / wanted.block_size, 1);
        for (;; wanted.count++) {
            wanted.run_size = fy_round_up(wanted.count * wanted.block_size, FY_SLAB_PAGE);
            if (wanted.run_size - wanted.count * wanted.block_size <= wanted.run_size / 16)
                break;
        }
    }
    if (pool->unpooled || wanted.run_size > largest_growth(pool)) {
        wanted.size_class = FY_LARGE_CLASS;
        wanted.use = FY_TRACT_EXACT;
        wanted.count = 1;
        wanted.run_size = wanted.block_size = fy_max(size, 1);
    }
    return wanted;
}

static fy_slab *best_large_slab(const fy_pool *pool, size_t size)
{
    const size_t most = size + size / 8;
    fy_slab *best = NULL;
    for (fy_slab *slab = pool->open[FY_LARGE_CLASS]; slab; slab = slab->next)
        if (slab->block_size >= size && slab->block_size <= (best ? best->block_size : most))
            best = slab;
    return best;
}

static fy_record *take_cached(fy_pool *pool, const order *wanted)
{
    fy_spin_lock(&pool->lock);
    fy_slab *slab = wanted->use == FY_TRACT_SHARED  ? pool->open[wanted->size_class]
                    : wanted->use == FY_TRACT_WHOLE ? best_large_slab(pool, wanted->block_size)
                                                    : NULL;
    fy_record *record = slab ? fy_hand_out(pool, slab, wanted->size, wanted->origin) : NULL;
    fy_spin_unlock(&pool->lock);
    return record;
}

static fy_run *find_run(fy_pool *pool, const order *wanted)
{
    return wanted->use == FY_TRACT_SHARED
               ? fy_runs_find(&pool->runs, wanted->run_size, wanted->frugal)
               : NULL;
}

/* Up to this size a pool is free with its cache, which makes random sizes as fast as equal ones.
 * An attached device also gives nothing back below it, since that waits for other streams. */
static size_t generous_size(const fy_pool *pool)
{
    const size_t usual = 1024 * FY_MIB;
    const bool on_host =
        pool->runs.kind == FY_SEGMENT_PINNED || pool->runs.driver->host_addressable;
    /* A host that runs short kills the program, and gives no second try. */
    const uint64_t share = on_host ? fy_memory_total() / 8 : usual;
    return share < usual ? (size_t)share : usual;
}

static bool has_too_much_cached(fy_pool *pool, const order *wanted, size_t growth)
{
    const ferry_usage usage = fy_read_usage(pool);
    const size_t peak = fy_max(usage.peak_bytes, usage.live_bytes + wanted->size);
    const size_t generous = generous_size(pool);
    const size_t while_small = fy_min(3 * fy_min(peak, generous) + 64 * FY_MIB, generous);
    return usage.held_bytes + growth > fy_max(peak + peak / 16, while_small);
}

/* The status that says that the pool's own kind of memory has run out. */
static ferry_status shortage_of(const fy_pool *pool)
{
    return pool->runs.kind == FY_SEGMENT_PINNED ? FERRY_ERROR_HOST_MEMORY
                                                : FERRY_ERROR_DEVICE_MEMORY;
}

static ferry_status fail_out_of_memory(fy_pool *pool, size_t size)
{
    fy_driver *driver = pool->runs.driver;
    const ferry_usage usage = fy_read_usage(pool);
    const bool pinned = pool->runs.kind == FY_SEGMENT_PINNED;
    uint64_t free_bytes = 0;
    if (pinned) {
        free_bytes = fy_memory_free();
    } else if (driver->backend->free_bytes && driver->backend->enter(driver) == FERRY_OK) {
        free_bytes = driver->backend->free_bytes(driver);
        driver->backend->leave(driver);
    }
    char rest[48] = "the driver does not say how many are free";
    if (pinned || driver->backend->free_bytes)
        (void)snprintf(rest, sizeof rest, "%" PRIu64 " are free", free_bytes);
    return fy_fail(
        shortage_of(pool),
        "%s is out of %s memory: %zu bytes were asked for; ferry holds %zu, of which %zu "
        "are live and %zu cached between live blocks; %s",
        driver->name, pinned ? "pinned" : "device", size, usage.held_bytes, usage.live_bytes,
        usage.held_bytes - usage.live_bytes, rest);
}

static bool is_out_of_memory(ferry_status status)
{
    return status == FERRY_ERROR_DEVICE_MEMORY || status == FERRY_ERROR_HOST_MEMORY;
}

/* One block that lives on keeps its whole segment, so short runs get the smallest. Long runs would
 * waste the end of a small one, so theirs grow with the pool, unless one that just fits wastes
 * less. */
static size_t growth_for(const fy_pool *pool, const order *wanted)
{
    const size_t size = wanted->run_size;
    if (wanted->use != FY_TRACT_SHARED)
        return size;
    const size_t fitting = fy_round_up(size, FY_SEGMENT_UNIT);
    if (wanted->frugal || size <= FY_LONG_RUN || size > LONGEST_AMONG_OTHERS ||
        (size > 2 * FY_SEGMENT_UNIT && fitting - size <= size / 8))
        return fitting;
    const size_t roomy =
        fy_min(pool->runs.held, fy_min(LARGEST_SHARED_SEGMENT, largest_growth(pool)));
    return fy_max(fitting, fy_round_up(roomy, FY_SEGMENT_UNIT));
}

static ferry_status get_run(fy_pool *pool, const order *wanted, fy_run **run)
{
    if ((*run = find_run(pool, wanted)))
        return FERRY_OK;
    const size_t growth = growth_for(pool, wanted);
    /* A long run is cheap to make again beside the memory that caching it takes. */
    const bool too_much = has_too_much_cached(pool, wanted, growth);
    if (too_much || wanted->run_size > FY_LONG_RUN) {
        fy_reclaim_slabs(pool);
        if ((*run = find_run(pool, wanted)))
            return FERRY_OK;
    }
    if (too_much && (!pool->runs.driver->attached || pool->runs.held > generous_size(pool)))
        fy_reclaim_segments(pool);
    return fy_runs_grow(&pool->runs, growth, wanted->run_size, wanted->use, run);
}

static fy_slab *slab_in(fy_pool *pool, const order *wanted, fy_run *run)
{
    fy_slab *slab = fy_slab_create(run->address, wanted->block_size, wanted->count);
    if (!slab)
        return NULL;
    atomic_store_explicit(&slab->device, pool->owner.device, memory_order_relaxed);
    atomic_store_explicit(&slab->kind,
                          pool->runs.kind == FY_SEGMENT_PINNED ? FERRY_MEMORY_PINNED
                                                               : FERRY_MEMORY_DEVICE,
                          memory_order_relaxed);
    atomic_store_explicit(&slab->opaque, fy_runs_are_opaque(&pool->runs), memory_order_relaxed);
    slab->pool = pool;
    slab->size_class = (uint16_t)wanted->size_class;
    slab->run = run;
    slab->segment = &run->tract->segment;
    if (wanted->use != FY_TRACT_EXACT) {
        fy_run_shorten(run, wanted->run_size);
        fy_map_assign(run->address, run->size, slab);
    } else if (fy_map_add_unpaged(slab) != FERRY_OK) {
        fy_slab_retire(slab);
        return NULL;
    }
    return run->slab = slab;
}

static fy_record *supply(fy_pool *pool, const order *wanted)
{
    if (pool->delays_reuse && fy_reclaim_blocks(pool) != FERRY_OK)
        return NULL;
    fy_record *record = take_cached(pool, wanted);
    if (record)
        return record;
    fy_run *run = NULL;
    if (get_run(pool, wanted, &run) != FERRY_OK)
        return NULL;
    fy_slab *slab = slab_in(pool, wanted, run);
    if (!slab) {
        fy_runs_give(&pool->runs, run);
        return NULL;
    }
    fy_spin_lock(&pool->lock);
    FY_LIST_PUSH(pool->open[slab->size_class], slab);
    record = fy_hand_out(pool, slab, wanted->size, wanted->origin);
    fy_spin_unlock(&pool->lock);
    return record;
}

static fy_record *supply_in_turn(fy_pool *pool, const order *wanted)
{
    fy_mutex_lock(&pool->supply);
    fy_record *record = supply(pool, wanted);
    fy_mutex_unlock(&pool->supply);
    return record;
}

static bool refuse_size(const fy_pool *pool, size_t size, fy_origin origin)
{
    const fy_driver *driver = pool->runs.driver;
    const size_t longest = fy_runs_longest(&pool->runs);
    if (longest == 0 || size <= longest)
        return false;
    fy_fail(shortage_of(pool),
            "the %s from %s:%d needs %zu bytes in one piece, and the largest that %s can allocate "
            "and address is %zu; split it",
            origin.is_mirror ? "mirror" : "block", origin.file, origin.line, size, driver->name,
            longest);
    return true;
}

fy_record *fy_supply_block(fy_pool *pool, size_t size, fy_origin origin)
{
    if (refuse_size(pool, size, origin))
        return NULL;
    order wanted = order_for(pool, size, origin);
    fy_record *record = supply_in_turn(pool, &wanted);
    if (record || !is_out_of_memory(ferry_last_status()))
        return record;
    pool->owner.free_caches(pool->owner.device, pool->runs.kind);
    wanted.frugal = true;
    record = supply_in_turn(pool, &wanted);
    /* The need for padding may have lowered the limit on the way. */
    if (!record && ferry_last_status() == shortage_of(pool) && !refuse_size(pool, size, origin))
        fail_out_of_memory(pool, size);
    return record;
}
