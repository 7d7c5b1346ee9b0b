#include "memory/staging.h"

#include "os/error.h"
#include "os/lock.h"
#include "os/parallel.h"

#include <stdlib.h>

#define BUFFER_SIZE (FY_PIECE_LIMIT + FY_PAGE)
_Static_assert(FY_PIECE_SLACK <= FY_PAGE, "the slack is part of a buffer");

/* With two buffers each, a device pins at most 64 MiB. */
enum { MOST_LANES = 32 };

/* What one thread transfers through: it works on one buffer while the other is on the link. */
typedef struct lane {
    atomic_bool taken;
    fy_segment pinned;
    fy_fence *fences[2];
} lane;

struct fy_staging {
    fy_driver *driver;
    lane lanes[MOST_LANES];
};

typedef struct job {
    fy_staging *staging;
    const fy_transfer *transfer;
    lane *lanes[FY_MAX_THREADS]; /* by worker; held until the link is idle */
    _Atomic size_t next_piece;
    fy_first_error error;
} job;

fy_staging *fy_staging_create(fy_driver *driver)
{
    fy_staging *staging = calloc(1, sizeof *staging);
    if (staging)
        staging->driver = driver;
    else
        fy_fail_memory(sizeof *staging, "a device's records");
    return staging;
}

void fy_staging_destroy(fy_staging *staging)
{
    if (!staging)
        return;
    fy_driver *driver = staging->driver;
    for (lane *each = staging->lanes; each < staging->lanes + MOST_LANES; each++) {
        for (int turn = 0; turn < 2; turn++)
            if (each->fences[turn])
                driver->backend->fence_destroy(driver, each->fences[turn]);
        if (each->pinned.address)
            driver->backend->free(driver, &each->pinned);
    }
    free(staging);
}

/* Several pieces for each thread keep the link busy from early on, but each costs driver calls. */
size_t fy_piece_size(size_t total, int threads)
{
    const size_t smallest = 128 * FY_KIB;
    return fy_min(fy_max(total / (4 * (size_t)threads), smallest), FY_PIECE_LIMIT);
}

static lane *try_take_lane(fy_staging *staging)
{
    for (lane *each = staging->lanes; each < staging->lanes + MOST_LANES; each++)
        if (!atomic_load_explicit(&each->taken, memory_order_relaxed) &&
            !atomic_exchange_explicit(&each->taken, true, memory_order_acquire))
            return each;
    return NULL;
}

static ferry_status pin_lane(fy_driver *driver, lane *own)
{
    if (own->pinned.address)
        return FERRY_OK;
    fy_segment pinned = {.kind = FY_SEGMENT_PINNED, .size = 2 * BUFFER_SIZE};
    FY_TRY(driver->backend->allocate(driver, &pinned));
    own->pinned = pinned;
    return FERRY_OK;
}

static bool claim_piece(job *run, size_t *piece)
{
    *piece = atomic_fetch_add_explicit(&run->next_piece, 1, memory_order_relaxed);
    return *piece < run->transfer->pieces && !fy_first_error_is_set(&run->error);
}

static ferry_status queue_piece(const job *run, lane *own, size_t turn, size_t piece)
{
    fy_driver *driver = run->staging->driver;
    const fy_transfer *transfer = run->transfer;
    const fy_extent extent = transfer->extent(transfer->context, piece);
    return (transfer->upload ? driver->backend->upload : driver->backend->download)(
        driver, transfer->segment, transfer->offset + extent.offset, &own->pinned,
        turn * BUFFER_SIZE, extent.size);
}

static ferry_status visit_piece(const job *run, const lane *own, size_t turn, size_t piece)
{
    const fy_transfer *transfer = run->transfer;
    return transfer->visit(transfer->context, piece, own->pinned.address + turn * BUFFER_SIZE);
}

static ferry_status upload_pieces(job *run, lane *own)
{
    fy_driver *driver = run->staging->driver;
    size_t piece = 0;
    for (size_t round = 0; claim_piece(run, &piece); round++) {
        const size_t turn = round % 2;
        if (round >= 2)
            FY_TRY(driver->backend->fence_wait(driver, own->fences[turn]));
        FY_TRY(visit_piece(run, own, turn, piece));
        FY_TRY(queue_piece(run, own, turn, piece));
        if (piece + 2 < run->transfer->pieces) /* else this buffer is not needed again */
            FY_TRY(driver->backend->fence_record(driver, &own->fences[turn]));
    }
    return FERRY_OK;
}

static ferry_status fetch_piece(const job *run, lane *own, size_t turn, size_t piece)
{
    fy_driver *driver = run->staging->driver;
    FY_TRY(queue_piece(run, own, turn, piece));
    return driver->backend->fence_record(driver, &own->fences[turn]);
}

static ferry_status download_pieces(job *run, lane *own)
{
    fy_driver *driver = run->staging->driver;
    size_t pieces[2];
    bool more = claim_piece(run, &pieces[0]);
    if (more)
        FY_TRY(fetch_piece(run, own, 0, pieces[0]));
    for (size_t turn = 0; more; turn ^= 1) {
        FY_TRY(driver->backend->fence_wait(driver, own->fences[turn]));
        more = claim_piece(run, &pieces[turn ^ 1]);
        if (more)
            FY_TRY(fetch_piece(run, own, turn ^ 1, pieces[turn ^ 1]));
        FY_TRY(visit_piece(run, own, turn, pieces[turn]));
    }
    return FERRY_OK;
}

static void move_pieces(job *run, lane *own)
{
    fy_first_error_keep(&run->error, run->transfer->upload ? upload_pieces(run, own)
                                                           : download_pieces(run, own));
}

/* A helper that cannot enter the device or get a lane leaves the work to the others. */
static void work(void *context, int worker)
{
    job *run = context;
    fy_driver *driver = run->staging->driver;
    if (worker == 0) {
        move_pieces(run, run->lanes[0]);
    } else if (atomic_load(&run->next_piece) < run->transfer->pieces &&
               driver->backend->enter(driver) == FERRY_OK) {
        lane *own = run->lanes[worker] = try_take_lane(run->staging);
        if (own && pin_lane(driver, own) == FERRY_OK)
            move_pieces(run, own);
        driver->backend->leave(driver);
    }
}

static ferry_status move_all(job *run)
{
    fy_driver *driver = run->staging->driver;
    const fy_transfer *transfer = run->transfer;
    FY_TRY(pin_lane(driver, run->lanes[0]));
    FY_TRY(driver->backend->order(driver));
    if (transfer->zeroed.size > 0)
        FY_TRY(driver->backend->fill(driver, transfer->segment,
                                     transfer->offset + transfer->zeroed.offset, 0,
                                     transfer->zeroed.size));
    fy_parallel((int)fy_min((size_t)transfer->threads, transfer->pieces), work, run);
    if (transfer->upload || fy_first_error_is_set(&run->error))
        fy_first_error_keep(&run->error, driver->backend->finish(driver));
    return fy_first_error_raise(&run->error);
}

ferry_status fy_staging_run(fy_staging *staging, const fy_transfer *transfer)
{
    fy_driver *driver = staging->driver;
    FY_TRY(driver->backend->enter(driver));

    job run;
    run.staging = staging;
    run.transfer = transfer;
    memset(run.lanes, 0, (size_t)transfer->threads * sizeof(lane *));
    atomic_init(&run.next_piece, 0);
    fy_first_error_init(&run.error);
    for (unsigned rounds = 0; !(run.lanes[0] = try_take_lane(staging));)
        fy_back_off(&rounds);

    const ferry_status status = move_all(&run);

    for (int worker = 0; worker < transfer->threads; worker++)
        if (run.lanes[worker])
            atomic_store_explicit(&run.lanes[worker]->taken, false, memory_order_release);
    driver->backend->leave(driver);
    return status;
}
