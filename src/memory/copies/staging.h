/* Transfers through pinned memory. Threads fill or drain small pieces, so that they finish
 * together, while the link carries large batches of them, since each copy costs some ten
 * microseconds. */
#ifndef FY_STAGING_H
#define FY_STAGING_H

#include "backend/backend.h"
#include "os/pages.h"

typedef struct fy_staging fy_staging;

typedef struct fy_transfer {
    bool upload;
    int threads;
    const fy_segment *segment;
    size_t offset;     /* the offsets below count from here */
    size_t pieces;     /* they follow each other with no gap */
    size_t piece_size; /* from fy_piece_size; none is larger */

    /* These run on any thread. `boundary` gives where a piece begins, or for one past the last
     * where that ends. `visit` fills the buffer for an upload, or drains it. */
    size_t (*boundary)(void *context, size_t piece);
    void (*visit)(void *context, size_t piece, char *buffer);
    void *context;
} fy_transfer;

fy_staging *fy_staging_create(fy_driver *driver);
void fy_staging_destroy(fy_staging *staging);

/* Frees the pinned memory that no transfer is using. */
void fy_staging_trim(fy_staging *staging);

/* For a forked child, which lacks the threads that were running them. */
void fy_staging_forget_transfers(fy_staging *staging);

/* A good size for the pieces of a transfer: a power of two, and at least 32 KiB. */
size_t fy_piece_size(size_t total, int threads);

/* How many of the threads a transfer of so many pieces is worth. */
int fy_threads_for(size_t pieces, int threads);

/* Runs behind the device's earlier work, and is complete on return, even if it fails. */
ferry_status fy_staging_run(fy_staging *staging, const fy_transfer *transfer);

#endif
