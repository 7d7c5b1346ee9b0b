/* The inside of a pool. pool.c has the fast paths, supply.c finds it slabs, and reclaim.c takes
 * back what is free. */
#ifndef FY_POOL_STATE_H
#define FY_POOL_STATE_H

#include "memory/pools/owner.h"
#include "memory/pools/runs.h"
#include "memory/pools/size_class.h"
#include "os/list.h"
#include "os/lock.h"

#include <assert.h>

/* Sizes up to FY_LARGEST_SHARED_RUN have classes, and all larger share the last. */
enum { FY_LARGE_CLASS = 14 * FY_CLASS_STEPS };

typedef struct fy_pool {
    fy_spinlock lock;  /* for all down to `supply`, and the blocks of all slabs */
    bool delays_reuse; /* a freed block may be in use until the device has been waited for */
    bool unpooled;
    size_t block_align;
    size_t blocks, live_bytes, peak_bytes;
    fy_record *delayed; /* freed, and not yet waited for */
    size_t delayed_bytes;
    fy_slab *maybe_empty;              /* those that have been empty since the last look */
    fy_slab *open[FY_LARGE_CLASS + 1]; /* by class, the slabs that have a free block */

    fy_mutex supply; /* taken first; for the rest, and held across driver calls */
    fy_runs runs;
    fy_record *awaited; /* were delayed when the last wait began, which has not ended */
    fy_fence *fence;    /* behind their last use, if `is_fenced` */
    bool is_fenced;
    fy_pool_owner owner;
} fy_pool;

/* The class of a multiple of a power of two is such a multiple too, so all its blocks are aligned.
 */
static inline unsigned fy_class_of_block(const fy_pool *pool, size_t size)
{
    return size > FY_LARGEST_SHARED_RUN
               ? FY_LARGE_CLASS
               : fy_class_above(fy_round_up(fy_max(size, 1), pool->block_align) / FY_BLOCK_UNIT);
}

static inline ferry_usage fy_read_usage(fy_pool *pool)
{
    fy_spin_lock(&pool->lock);
    const ferry_usage usage = {pool->blocks, pool->live_bytes, pool->peak_bytes, pool->runs.held};
    fy_spin_unlock(&pool->lock);
    return usage;
}

/* ---- These need `lock` ----------------------------------------------------------------------- */

static inline void fy_count_live(fy_pool *pool, size_t added)
{
    pool->live_bytes += added;
    pool->peak_bytes = fy_max(pool->peak_bytes, pool->live_bytes);
}

/* Takes a block from an open slab. */
static inline fy_record *fy_hand_out(fy_pool *pool, fy_slab *slab, size_t size, fy_origin origin)
{
    fy_record *record = slab->free;
    assert(record && FY_RELAXED(record->size) == FY_NOT_LIVE);
    assert(slab->used < slab->count && size <= FY_RELAXED(slab->block_size));
    if (!(slab->free = record->next))
        FY_LIST_REMOVE(pool->open[slab->size_class], slab);
    slab->used++;
    record->file = origin.file;
    record->line = origin.line;
    record->is_mirror = origin.is_mirror;
    atomic_store_explicit(&record->given_to_kernel, false, memory_order_relaxed);
    atomic_store_explicit(&record->size, size, memory_order_relaxed);
    pool->blocks++;
    fy_count_live(pool, size);
    return record;
}

/* Makes a block free for the taking. */
static inline void fy_recycle(fy_pool *pool, fy_record *record)
{
    fy_slab *slab = record->slab;
    assert(slab->pool == pool && slab->used > 0 && FY_RELAXED(record->size) == FY_NOT_LIVE);
    if (!(record->next = slab->free))
        FY_LIST_PUSH(pool->open[slab->size_class], slab);
    slab->free = record;
    if (--slab->used == 0 && !slab->listed_as_empty) {
        slab->listed_as_empty = true;
        slab->next_empty = pool->maybe_empty;
        pool->maybe_empty = slab;
    }
}

#endif
