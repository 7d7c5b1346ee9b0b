/* Where a pool's slabs come from. */
#ifndef FY_SUPPLY_H
#define FY_SUPPLY_H

#include "memory/pools/pool_state.h"

/* For when the size's class has no free block. NULL, with an error, if none can be had. */
fy_record *fy_supply_block(fy_pool *pool, size_t size, fy_origin origin);

#endif
