#include "memory/copies/staging.h"

#include "os/error.h"
#include "os/lock.h"
#include "os/parallel.h"

#include <stdlib.h>

#define SMALLEST_PIECE (32 * FY_KIB)
#define LARGEST_PIECE (256 * FY_KIB)
#define UPLOAD_BATCH (2 * FY_MIB)
/* The device writes at half speed to memory that is still in the cores' own caches, so a download's
 * ring is larger than those. An upload's is smaller, since pinning is most of a first send. */
#define DOWNLOAD_BATCH (4 * FY_MIB)

/* Rings are pinned when first needed. With all of them, a device holds 120 MiB. */
enum { BAYS = 8, UPLOAD_RINGS = 2, LARGE_RINGS = UPLOAD_RINGS + 2, RINGS = LARGE_RINGS + 12 };

/* The pinned memory of one transfer. Batch n goes through bay n % BAYS. */
typedef struct ring {
    atomic_bool taken;
    size_t bay_size;
    fy_segment pinned;
    fy_fence *fences[BAYS];
} ring;

struct fy_staging {
    fy_driver *driver;
    ring rings[RINGS];
};

/* A batch waits for the copy that is ahead of it in its bay: its own for a download, and the last
 * batch's for an upload. The thread with its first piece does the waiting, and then opens it. The
 * thread that finishes its last piece queues the bay's next copy. */
typedef struct bay {
    _Alignas(64) _Atomic size_t queued; /* batches below this have that copy in the queue */
    _Atomic size_t opened;              /* batches below this may be visited */
    _Atomic size_t pieces_left;
} bay;

typedef struct job {
    bay bays[BAYS];
    _Alignas(64) _Atomic size_t next_piece;
    _Alignas(64) fy_driver *driver;
    const fy_transfer *transfer;
    ring *ring;
    size_t batch_pieces, batches;
    fy_first_error error;
} job;

fy_staging *fy_staging_create(fy_driver *driver)
{
    fy_staging *staging = calloc(1, sizeof *staging);
    if (!staging) {
        fy_fail_memory(sizeof *staging, "a device's records");
        return NULL;
    }
    staging->driver = driver;
    for (size_t i = 0; i < RINGS; i++)
        staging->rings[i].bay_size = i < UPLOAD_RINGS  ? UPLOAD_BATCH
                                     : i < LARGE_RINGS ? DOWNLOAD_BATCH
                                                       : LARGEST_PIECE;
    return staging;
}

void fy_staging_destroy(fy_staging *staging)
{
    if (!staging)
        return;
    fy_driver *driver = staging->driver;
    for (ring *each = staging->rings; each < staging->rings + RINGS; each++) {
        for (size_t i = 0; i < BAYS; i++)
            if (each->fences[i])
                driver->backend->fence_destroy(driver, each->fences[i]);
    }
    fy_staging_trim(staging);
    free(staging);
}

size_t fy_piece_size(size_t total, int threads)
{
    size_t size = SMALLEST_PIECE;
    while (size < LARGEST_PIECE && size < total / 16 / (size_t)threads)
        size *= 2;
    return size;
}

int fy_threads_for(size_t pieces, int threads)
{
    return pieces < 4 ? 1 : (int)fy_min((size_t)threads, pieces / 2 + 1);
}

static ring *take_ring(fy_staging *staging, size_t first)
{
    for (unsigned rounds = 0;; fy_back_off(&rounds))
        for (ring *each = staging->rings + first; each < staging->rings + RINGS; each++)
            if (!atomic_load_explicit(&each->taken, memory_order_relaxed) &&
                !atomic_exchange_explicit(&each->taken, true, memory_order_acquire))
                return each;
}

static void give_ring(ring *own)
{
    atomic_store_explicit(&own->taken, false, memory_order_release);
}

void fy_staging_forget_transfers(fy_staging *staging)
{
    for (ring *each = staging->rings; each < staging->rings + RINGS; each++)
        give_ring(each);
}

void fy_staging_trim(fy_staging *staging)
{
    for (ring *each = staging->rings; each < staging->rings + RINGS; each++) {
        if (atomic_exchange_explicit(&each->taken, true, memory_order_acquire))
            continue;
        if (each->pinned.address)
            staging->driver->backend->free(staging->driver, &each->pinned);
        each->pinned.address = NULL;
        give_ring(each);
    }
}

static ferry_status pin_ring(fy_driver *driver, ring *own)
{
    if (own->pinned.address)
        return FERRY_OK;
    fy_segment pinned = {
        .kind = FY_SEGMENT_PINNED, .for_staging = true, .size = BAYS * own->bay_size};
    FY_TRY(driver->backend->allocate(driver, &pinned));
    own->pinned = pinned;
    return FERRY_OK;
}

/* A large transfer settles for a small ring if the large ones are taken or cannot be pinned. */
static ferry_status get_ring(fy_staging *staging, size_t size, bool upload, ring **own)
{
    const size_t first_large = upload || size <= BAYS * UPLOAD_BATCH ? 0 : UPLOAD_RINGS;
    *own = take_ring(staging, size > BAYS * LARGEST_PIECE ? first_large : LARGE_RINGS);
    const ferry_status status = pin_ring(staging->driver, *own);
    if (status != FERRY_ERROR_HOST_MEMORY || (*own)->bay_size == LARGEST_PIECE)
        return status;
    give_ring(*own);
    *own = take_ring(staging, LARGE_RINGS);
    return pin_ring(staging->driver, *own);
}

static size_t boundary(const job *run, size_t piece)
{
    return run->transfer->boundary(run->transfer->context, fy_min(piece, run->transfer->pieces));
}

/* Bays are packed, so that smaller batches keep to less of the cache. */
static size_t bay_offset(const job *run, size_t batch)
{
    return batch % BAYS * run->batch_pieces * run->transfer->piece_size;
}

static ferry_status queue_batch(const job *run, size_t batch)
{
    const fy_backend *backend = run->driver->backend;
    const fy_transfer *transfer = run->transfer;
    const size_t begin = boundary(run, batch * run->batch_pieces);
    const size_t size = boundary(run, (batch + 1) * run->batch_pieces) - begin;
    const size_t offset = transfer->offset + begin;
    char *buffer = run->ring->pinned.address + bay_offset(run, batch);
    FY_TRY(transfer->upload
               ? backend->upload(run->driver, transfer->segment, offset, buffer, size)
               : backend->download(run->driver, transfer->segment, offset, buffer, size));
    const bool awaited = transfer->upload ? batch + BAYS < run->batches : run->batches > 1;
    return awaited ? backend->fence_record(run->driver, &run->ring->fences[batch % BAYS])
                   : FERRY_OK;
}

/* False if the transfer has failed instead. */
static bool await_batch(const job *run, const _Atomic size_t *progress, size_t batch)
{
    for (unsigned rounds = 0; !fy_first_error_is_set(&run->error); fy_back_off(&rounds))
        if (atomic_load_explicit(progress, memory_order_acquire) > batch)
            return true;
    return false;
}

static ferry_status open_batch(job *run, size_t batch)
{
    const fy_backend *backend = run->driver->backend;
    bay *own = &run->bays[batch % BAYS];
    if (!await_batch(run, &own->queued, batch))
        return FERRY_OK;
    if (!run->transfer->upload && run->batches == 1)
        FY_TRY(backend->finish(run->driver));
    else if (!run->transfer->upload || batch >= BAYS)
        FY_TRY(backend->fence_wait(run->driver, run->ring->fences[batch % BAYS]));
    atomic_store_explicit(
        &own->pieces_left,
        fy_min(run->batch_pieces, run->transfer->pieces - batch * run->batch_pieces),
        memory_order_relaxed);
    atomic_store_explicit(&own->opened, batch + 1, memory_order_release);
    return FERRY_OK;
}

static ferry_status close_batch(job *run, size_t batch)
{
    const size_t next_copy = run->transfer->upload ? batch : batch + BAYS;
    if (next_copy < run->batches)
        FY_TRY(queue_batch(run, next_copy));
    atomic_store_explicit(&run->bays[batch % BAYS].queued, batch + BAYS + 1, memory_order_release);
    return FERRY_OK;
}

static ferry_status move_pieces(job *run)
{
    const fy_transfer *transfer = run->transfer;
    size_t piece = 0;
    while ((piece = atomic_fetch_add(&run->next_piece, 1)) < transfer->pieces) {
        const size_t batch = piece / run->batch_pieces;
        const size_t first = batch * run->batch_pieces;
        bay *own = &run->bays[batch % BAYS];
        if (piece == first)
            FY_TRY(open_batch(run, batch));
        if (!await_batch(run, &own->opened, batch))
            break;
        transfer->visit(transfer->context, piece,
                        run->ring->pinned.address + bay_offset(run, batch) +
                            (boundary(run, piece) - boundary(run, first)));
        if (atomic_fetch_sub(&own->pieces_left, 1) == 1)
            FY_TRY(close_batch(run, batch));
    }
    return FERRY_OK;
}

/* A helper that cannot enter the device leaves the work to the others. */
static void work(void *context, int worker)
{
    job *run = context;
    if (worker > 0 && (atomic_load(&run->next_piece) >= run->transfer->pieces ||
                       run->driver->backend->enter(run->driver) != FERRY_OK))
        return;
    fy_first_error_keep(&run->error, move_pieces(run));
    if (worker > 0)
        run->driver->backend->leave(run->driver);
}

static ferry_status start_transfer(job *run)
{
    const fy_transfer *transfer = run->transfer;
    for (size_t batch = 0; batch < BAYS; batch++) {
        if (!transfer->upload && batch < run->batches)
            FY_TRY(queue_batch(run, batch));
        atomic_init(&run->bays[batch].queued, batch + 1);
        atomic_init(&run->bays[batch].opened, 0);
    }
    return FERRY_OK;
}

static ferry_status move_all(job *run, size_t size)
{
    fy_driver *driver = run->driver;
    const fy_transfer *transfer = run->transfer;
    FY_TRY(driver->backend->order(driver));

    /* A batch gives each thread a few pieces, and there are several, to overlap with the link. */
    const size_t threads = (size_t)fy_threads_for(transfer->pieces, transfer->threads);
    const size_t batch_size = fy_min(
        run->ring->bay_size, fy_max(fy_min(size / BAYS, threads * FY_MIB / 2), LARGEST_PIECE));
    run->batch_pieces = batch_size / transfer->piece_size;
    run->batches = (transfer->pieces + run->batch_pieces - 1) / run->batch_pieces;

    fy_first_error_keep(&run->error, start_transfer(run));
    if (!fy_first_error_is_set(&run->error))
        fy_parallel(driver->one_thread ? 1 : (int)threads, work, run);
    if (transfer->upload || fy_first_error_is_set(&run->error))
        fy_first_error_keep(&run->error, driver->backend->finish(driver));
    return fy_first_error_raise(&run->error);
}

static void visit_in_place(void *context, size_t begin, size_t end)
{
    const fy_transfer *transfer = context;
    char *first = transfer->segment->address + transfer->offset;
    for (size_t piece = begin; piece < end; piece++)
        transfer->visit(transfer->context, piece,
                        first + transfer->boundary(transfer->context, piece));
}

ferry_status fy_staging_run(fy_staging *staging, const fy_transfer *transfer)
{
    fy_driver *driver = staging->driver;
    if (driver->host_addressable) {
        FY_TRY(fy_driver_wait(driver));
        fy_parallel_for(fy_threads_for(transfer->pieces, transfer->threads), transfer->pieces, 1,
                        visit_in_place, (void *)transfer);
        return FERRY_OK;
    }
    FY_TRY(driver->backend->enter(driver));
    const size_t size = transfer->pieces * transfer->piece_size;
    job run;
    run.driver = driver;
    run.transfer = transfer;
    atomic_init(&run.next_piece, 0);
    fy_first_error_init(&run.error);
    ferry_status status = get_ring(staging, size, transfer->upload, &run.ring);
    if (status == FERRY_OK)
        status = move_all(&run, size);
    give_ring(run.ring);
    driver->backend->leave(driver);
    return status;
}
