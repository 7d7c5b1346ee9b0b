/* Whose a pool is, and whose each block. */
#ifndef FY_OWNER_H
#define FY_OWNER_H

#include "backend/backend.h"

/* Who asked for a block. */
typedef struct fy_origin {
    const char *file;
    int line;
    bool is_mirror;
} fy_origin;

typedef struct fy_pool_owner {
    ferry_device *device;

    /* Called when memory has run out, with none of the pool's locks held. */
    void (*free_caches)(const ferry_device *device, fy_segment_kind kind);
} fy_pool_owner;

#endif
