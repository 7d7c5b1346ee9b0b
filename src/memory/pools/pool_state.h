/* The inside of a pool. pool.c hands out and takes back blocks; supply.c finds it slabs. */
#ifndef FY_POOL_STATE_H
#define FY_POOL_STATE_H

#include "memory/pools/owner.h"
#include "memory/pools/runs.h"
#include "memory/pools/size_class.h"
#include "os/lock.h"

#define FY_BLOCK_UNIT ((size_t)256)

/* Sizes up to FY_LARGEST_SHARED_RUN have classes, and all larger share the last. */
enum { FY_LARGE_CLASS = 14 * FY_CLASS_STEPS };

typedef struct fy_pool {
    fy_spinlock lock;  /* for all down to `supply`, and the blocks of all slabs */
    bool delays_reuse; /* a freed block may be in use until the device has been waited for */
    bool unpooled;
    size_t block_align;
    size_t blocks, live_bytes, peak_bytes;
    fy_record *delayed;
    size_t delayed_bytes;
    fy_slab *maybe_empty;              /* those that have been empty since the last look */
    fy_slab *open[FY_LARGE_CLASS + 1]; /* by class, the slabs that have a free block */

    fy_mutex supply; /* taken first; for `runs`, and held across driver calls */
    fy_runs runs;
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

/* These two need `lock`. The first takes a block from an open slab. The second makes one free for
 * the taking. */
fy_record *fy_hand_out(fy_pool *pool, fy_slab *slab, size_t size, fy_origin origin);
void fy_recycle(fy_pool *pool, fy_record *record);

/* For when the size's class has no free block. */
fy_record *fy_supply_block(fy_pool *pool, size_t size, fy_origin origin);

#endif
