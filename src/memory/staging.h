/* Transfers through pinned buffers. Threads fill or drain some while others are on the link. */
#ifndef FY_STAGING_H
#define FY_STAGING_H

#include "memory/pool.h"
#include "os/pages.h"

/* The largest piece, and how far past its end a buffer may be read and written. */
#define FY_PIECE_LIMIT (FY_MIB - FY_PAGE)
#define FY_PIECE_SLACK ((size_t)64)

typedef struct fy_staging fy_staging;

typedef struct fy_extent {
    size_t offset, size;
} fy_extent;

typedef struct fy_transfer {
    bool upload;
    int threads;
    const fy_segment *segment;
    size_t offset; /* extents count from here */
    size_t pieces;
    fy_extent zeroed; /* also cleared, by an upload */

    /* These run on any thread. `visit` fills the buffer for an upload, or drains it. */
    fy_extent (*extent)(void *context, size_t piece);
    ferry_status (*visit)(void *context, size_t piece, char *buffer);
    void *context;
} fy_transfer;

fy_staging *fy_staging_create(fy_driver *driver);
void fy_staging_destroy(fy_staging *staging);

/* A good size for the pieces of a transfer. */
size_t fy_piece_size(size_t total, int threads);

/* Runs behind the device's earlier work, and is complete on return, even if it fails. */
ferry_status fy_staging_run(fy_staging *staging, const fy_transfer *transfer);

#endif
