/* Device memory, kept for reuse. Thread-safe. */
#ifndef FY_POOL_H
#define FY_POOL_H

#include "backend/backend.h"

typedef struct fy_pool fy_pool;

/* Part of a segment. It starts on 256 bytes. */
typedef struct fy_block {
    const fy_segment *segment; /* NULL for no block */
    size_t offset, size;
} fy_block;

static inline char *fy_block_address(const fy_block *block)
{
    return block->segment->address + block->offset;
}

fy_pool *fy_pool_create(fy_driver *driver);

/* Every block must have been given back. Ignores NULL. */
void fy_pool_destroy(fy_pool *pool);

/* A block of at least `size` bytes for the image of a mirror. A kernel may still be using it on
 * behalf of its last owner, so its first use must be a transfer, which is ordered behind that. */
ferry_status fy_pool_take(fy_pool *pool, size_t size, fy_block *block);

/* Never waits, and is safe on a lost device. Ignores an empty block, and leaves one. */
void fy_pool_give(fy_pool *pool, fy_block *block);

#endif
