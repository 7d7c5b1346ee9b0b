#include "memory/pools/pool.h"

#include "memory/pools/invariants.h"
#include "memory/pools/reclaim.h"
#include "memory/pools/supply.h"
#include "os/environment.h"
#include "os/error.h"

#include <stdlib.h>

fy_pool *fy_pool_create(fy_pool_owner owner, fy_driver *driver, fy_segment_kind kind)
{
    fy_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        fy_fail_memory(sizeof *pool, "the pool's records");
        return NULL;
    }
    pool->unpooled = !fy_is_switched_on("FERRY_POOL", true);
    /* The host writes pinned memory at once, in no queue's order. */
    pool->delays_reuse = kind == FY_SEGMENT_PINNED || !driver->one_queue;
    pool->block_align = fy_max(FY_BLOCK_UNIT, kind == FY_SEGMENT_DEVICE ? driver->block_align : 0);
    pool->owner = owner;
    pool->runs.driver = driver;
    pool->runs.kind = kind;
    pool->runs.driver_align = FY_SLAB_PAGE;
    fy_mutex_init(&pool->supply);
    return pool;
}

void fy_pool_destroy(fy_pool *pool)
{
    if (!pool)
        return;
    assert(fy_pool_is_sound(pool));
    if (pool->fence)
        pool->runs.driver->backend->fence_destroy(pool->runs.driver, pool->fence);
    fy_reclaim_even_live(pool);
    assert(pool->runs.held == 0 && !pool->runs.tracts);
    free(pool);
}

fy_record *fy_pool_take(fy_pool *pool, size_t size, fy_origin origin)
{
    const unsigned size_class = fy_class_of_block(pool, size);
    fy_record *record = NULL;
    fy_spin_lock(&pool->lock);
    if (size_class != FY_LARGE_CLASS && pool->open[size_class])
        record = fy_hand_out(pool, pool->open[size_class], size, origin);
    fy_spin_unlock(&pool->lock);
    return record ? record : fy_supply_block(pool, size, origin);
}

static void forget_block(const fy_pool *pool, const fy_record *record)
{
    const fy_slab *slab = record->slab;
    pool->runs.driver->backend->forget(slab->segment,
                                       (size_t)(fy_record_address(record) - slab->segment->address),
                                       FY_RELAXED(slab->block_size));
}

bool fy_pool_give(fy_record *record)
{
    fy_pool *pool = record->slab->pool;
    if (FY_RELAXED(record->given_to_kernel) && atomic_exchange(&record->given_to_kernel, false))
        forget_block(pool, record);
    fy_spin_lock(&pool->lock);
    const size_t size = FY_RELAXED(record->size);
    if (size != FY_NOT_LIVE) {
        atomic_store_explicit(&record->size, FY_NOT_LIVE, memory_order_relaxed);
        assert(pool->blocks > 0 && pool->live_bytes >= size);
        pool->blocks--;
        pool->live_bytes -= size;
        if (pool->delays_reuse) {
            record->next = pool->delayed;
            pool->delayed = record;
            pool->delayed_bytes += FY_RELAXED(record->slab->block_size);
        } else {
            fy_recycle(pool, record);
        }
    }
    fy_spin_unlock(&pool->lock);
    if (pool->unpooled)
        (void)fy_reclaim_all(pool);
    return size != FY_NOT_LIVE;
}

bool fy_pool_resize(fy_record *record, size_t size)
{
    fy_pool *pool = record->slab->pool;
    const size_t old = FY_RELAXED(record->size);
    const size_t room = FY_RELAXED(record->slab->block_size);
    if (size != old && (pool->unpooled || size > room || size < room / 2))
        return false;
    fy_spin_lock(&pool->lock);
    atomic_store_explicit(&record->size, size, memory_order_relaxed);
    pool->live_bytes -= old;
    fy_count_live(pool, size);
    fy_spin_unlock(&pool->lock);
    return true;
}

ferry_usage fy_pool_usage(fy_pool *pool)
{
    return fy_read_usage(pool);
}

ferry_status fy_pool_trim(fy_pool *pool)
{
    assert(fy_pool_is_sound(pool));
    const ferry_status status = fy_reclaim_all(pool);
    assert(fy_pool_is_sound(pool));
    return status;
}

void fy_pool_hold(fy_pool *pool)
{
    fy_mutex_lock(&pool->supply);
    fy_spin_lock(&pool->lock);
}

void fy_pool_let_go(fy_pool *pool)
{
    fy_spin_unlock(&pool->lock);
    fy_mutex_unlock(&pool->supply);
}

static void see_slab(const fy_slab *slab, void (*see)(void *context, const ferry_allocation *live),
                     void *context)
{
    for (const fy_record *record = slab->records; record < slab->records + slab->count; record++)
        if (record->size != FY_NOT_LIVE && !record->is_mirror)
            see(context, &(ferry_allocation){.place = {slab->kind, slab->device,
                                                       fy_record_address(record), record->size},
                                             .line = record->line,
                                             .file = record->file});
}

void fy_pool_each(fy_pool *pool, void (*see)(void *context, const ferry_allocation *live),
                  void *context)
{
    fy_pool_hold(pool);
    for (const fy_tract *tract = pool->runs.tracts; tract; tract = tract->next)
        for (const fy_run *run = tract->first; run; run = run->after)
            if (run->slab)
                see_slab(run->slab, see, context);
    fy_pool_let_go(pool);
}
