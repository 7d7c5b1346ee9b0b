/* One kind of one device's memory, kept for reuse. Thread-safe. */
#ifndef FY_POOL_H
#define FY_POOL_H

#include "memory/pools/owner.h"
#include "memory/pools/slab.h"

typedef struct fy_pool fy_pool;

fy_pool *fy_pool_create(fy_pool_owner owner, fy_driver *driver, fy_segment_kind kind);

/* Frees the live blocks too. Ignores NULL. */
void fy_pool_destroy(fy_pool *pool);

/* A block on 256 bytes that no kernel is using. NULL, with an error, if it cannot be had. */
fy_record *fy_pool_take(fy_pool *pool, size_t size, fy_origin origin);

/* False if the block was not live. Never waits unless FERRY_POOL is 0, and is safe on a lost
 * device.
 */
bool fy_pool_give(fy_record *record);

/* Changes a live block's size where it is. False if that would not fit, or waste half of it. */
bool fy_pool_resize(fy_record *record, size_t size);

ferry_status fy_pool_trim(fy_pool *pool);

ferry_usage fy_pool_usage(fy_pool *pool);

/* Between these, no other thread can change the pool. */
void fy_pool_hold(fy_pool *pool);
void fy_pool_let_go(fy_pool *pool);

/* Calls `see` for each live block but those of mirrors. It must not use the pool. */
void fy_pool_each(fy_pool *pool, void (*see)(void *context, const ferry_allocation *live),
                  void *context);

#endif
