/* Taking back what is free: blocks for reuse, slabs as free pages, and segments for the driver. */
#ifndef FY_RECLAIM_H
#define FY_RECLAIM_H

#include "memory/pools/pool_state.h"

/* These three need the pool's `supply` lock. The first recycles the delayed blocks, if there are
 * enough to be worth a wait for the device, and the program is not holding that up. */
ferry_status fy_reclaim_blocks(fy_pool *pool);
void fy_reclaim_slabs(fy_pool *pool);
void fy_reclaim_segments(fy_pool *pool);

/* Takes that lock, and does all three, however long the wait. */
ferry_status fy_reclaim_all(fy_pool *pool);

/* For a pool that no thread will use again. */
void fy_reclaim_even_live(fy_pool *pool);

#endif
