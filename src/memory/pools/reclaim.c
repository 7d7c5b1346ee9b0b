#include "memory/pools/reclaim.h"

#include "memory/pools/address_map.h"
#include "os/error.h"

/* Less freed memory than this is not worth a wait for the device. */
#define WORTH_WAITING FY_MIB

/* ---- Blocks ---------------------------------------------------------------------------------- */

/* Blocks freed during a wait may be in use by later work, so a wait begins by setting aside those
 * that it is for. False if there is nothing to wait for. */
static bool set_aside(fy_pool *pool, size_t worth)
{
    fy_record *delayed = NULL;
    fy_spin_lock(&pool->lock);
    if (pool->delayed_bytes >= worth) {
        delayed = pool->delayed;
        pool->delayed = NULL;
        pool->delayed_bytes = 0;
    }
    fy_spin_unlock(&pool->lock);
    fy_record **end = &pool->awaited;
    while (*end)
        end = &(*end)->next;
    *end = delayed;
    pool->is_fenced = false;
    return pool->awaited != NULL;
}

static void recycle_awaited(fy_pool *pool)
{
    fy_spin_lock(&pool->lock);
    for (fy_record *next = NULL; pool->awaited; pool->awaited = next) {
        next = pool->awaited->next;
        fy_recycle(pool, pool->awaited);
    }
    fy_spin_unlock(&pool->lock);
    pool->is_fenced = false;
}

static ferry_status wait_for_blocks(fy_pool *pool, size_t worth)
{
    if (!set_aside(pool, worth))
        return FERRY_OK;
    FY_TRY(fy_driver_wait(pool->runs.driver));
    recycle_awaited(pool);
    return FERRY_OK;
}

/* A fence that has not passed stays for the next time, and meanwhile the pool grows. */
static ferry_status poll_for_blocks(fy_pool *pool)
{
    fy_driver *driver = pool->runs.driver;
    if (!pool->is_fenced) {
        if (!set_aside(pool, WORTH_WAITING))
            return FERRY_OK;
        FY_TRY(driver->backend->order(driver));
        FY_TRY(driver->backend->fence_record(driver, &pool->fence));
        pool->is_fenced = true;
    }
    bool passed = false;
    FY_TRY(driver->backend->fence_poll(driver, pool->fence, &passed));
    if (passed)
        recycle_awaited(pool);
    return FERRY_OK;
}

ferry_status fy_reclaim_blocks(fy_pool *pool)
{
    fy_driver *driver = pool->runs.driver;
    if (!driver->backend->fence_poll)
        return wait_for_blocks(pool, WORTH_WAITING);
    FY_TRY(driver->backend->enter(driver));
    const ferry_status status = poll_for_blocks(pool);
    driver->backend->leave(driver);
    return status;
}

/* ---- Slabs and segments ---------------------------------------------------------------------- */

static void destroy_slab(fy_pool *pool, fy_slab *slab)
{
    fy_run *run = slab->run;
    if (run->tract->use == FY_TRACT_EXACT)
        fy_map_remove_unpaged(slab);
    else
        fy_map_vacate(run->address, run->size, slab);
    fy_slab_retire(slab);
    fy_runs_give(&pool->runs, run);
}

/* They are chained through `next_empty`. */
static void destroy_slabs(fy_pool *pool, fy_slab *doomed)
{
    for (fy_slab *next = NULL; doomed; doomed = next) {
        next = doomed->next_empty;
        destroy_slab(pool, doomed);
    }
}

/* Those with a segment of their own go only if `to_driver`. */
static void destroy_empty_slabs(fy_pool *pool, bool to_driver)
{
    fy_slab *doomed = NULL;
    fy_spin_lock(&pool->lock);
    for (fy_slab **link = &pool->maybe_empty; *link;) {
        fy_slab *slab = *link;
        if (slab->used == 0 && slab->size_class == FY_LARGE_CLASS && !to_driver) {
            link = &slab->next_empty;
            continue;
        }
        *link = slab->next_empty;
        slab->listed_as_empty = false;
        if (slab->used == 0) {
            FY_LIST_REMOVE(pool->open[slab->size_class], slab);
            slab->next_empty = doomed;
            doomed = slab;
        }
    }
    fy_spin_unlock(&pool->lock);
    destroy_slabs(pool, doomed);
}

void fy_reclaim_slabs(fy_pool *pool)
{
    destroy_empty_slabs(pool, false);
}

void fy_reclaim_segments(fy_pool *pool)
{
    destroy_empty_slabs(pool, true);
    fy_runs_trim(&pool->runs);
}

ferry_status fy_reclaim_all(fy_pool *pool)
{
    fy_mutex_lock(&pool->supply);
    const ferry_status status = wait_for_blocks(pool, 1);
    if (status == FERRY_OK)
        fy_reclaim_segments(pool);
    fy_mutex_unlock(&pool->supply);
    return status;
}

void fy_reclaim_even_live(fy_pool *pool)
{
    fy_slab *doomed = NULL;
    for (const fy_tract *tract = pool->runs.tracts; tract; tract = tract->next)
        for (const fy_run *run = tract->first; run; run = run->after)
            if (run->slab) {
                run->slab->next_empty = doomed;
                doomed = run->slab;
            }
    destroy_slabs(pool, doomed);
    fy_runs_trim(&pool->runs);
}
