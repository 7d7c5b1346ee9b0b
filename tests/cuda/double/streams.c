/* The double's streams, events and captures. All work waits in one queue, oldest first. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STREAMS = 1024, MOST_EVENTS = 4096 };

typedef enum stream_kind { LEGACY, PER_THREAD, BLOCKING, NON_BLOCKING } stream_kind;

typedef struct CUstream_st {
    context *owner;   /* NULL for a free slot */
    uintptr_t thread; /* of a per-thread stream */
    stream_kind kind;
    fy_cu_enum capture;
} stream;

typedef struct CUevent_st {
    const context *owner; /* NULL for a free slot */
    size_t ticket;
} event;

typedef struct queued {
    struct queued *older, *newer;
    const stream *on;
    size_t ticket;
    bool due;
    task work;
} queued;

static stream streams[MOST_STREAMS];
static event events[MOST_EVENTS];
static size_t streams_used; /* no later slot was ever taken */
static queued queue = {.older = &queue, .newer = &queue};
static size_t last_ticket;
static _Thread_local fy_cu_enum capture_mode = FY_CU_STREAM_CAPTURE_MODE_GLOBAL;

/* ---- Running work ---------------------------------------------------------------------------- */

static bool is_blocking(const stream *checked)
{
    return checked->kind != NON_BLOCKING;
}

static void run_task(context *owner, const task *work)
{
    if (owner->sticky)
        return;
    if (work->kernel)
        owner->sticky = work->kernel(work->to) ? FY_CUDA_ERROR_ILLEGAL_ADDRESS : FY_CUDA_SUCCESS;
    else if (work->changes.twin)
        owner->sticky =
            emulate_changes(&work->changes) ? FY_CUDA_SUCCESS : FY_CUDA_ERROR_ILLEGAL_ADDRESS;
    else if (work->from)
        memcpy(work->to, work->from, work->size);
    else if (work->to)
        memset(work->to, work->value, work->size);
}

static void run_due_work(void)
{
    for (queued *each = queue.newer, *next = NULL; each != &queue; each = next) {
        next = each->newer;
        if (each->due) {
            each->older->newer = next;
            next->older = each->older;
            run_task(each->on->owner, &each->work);
            free(each);
        }
    }
}

/* A stream runs in order, and the legacy one and the blocking ones wait for each other. */
static bool waits_for(const stream *later, const stream *earlier)
{
    return later == earlier ||
           (later->owner == earlier->owner && is_blocking(later) && is_blocking(earlier) &&
            (later->kind == LEGACY || earlier->kind == LEGACY));
}

/* Runs the work with this ticket, if it is still queued, and only what that must wait for. */
static void run_ticket(size_t ticket)
{
    for (queued *each = queue.older; each != &queue; each = each->older) {
        each->due = each->ticket == ticket;
        for (const queued *later = each->newer; later != &queue && !each->due; later = later->newer)
            each->due = later->due && waits_for(later->on, each->on);
    }
    run_due_work();
}

void run_all_work(const context *owner)
{
    for (queued *each = queue.newer; each != &queue; each = each->newer)
        each->due = each->on->owner == owner;
    run_due_work();
}

/* ---- Captures -------------------------------------------------------------------------------- */

/* Whether the current context has a capture, on a blocking stream if so asked. */
static bool find_captures(bool blocking_only, bool invalidate)
{
    bool found = false;
    for (stream *each = streams; each < streams + streams_used; each++) {
        if (each->owner != current_context() || !each->capture ||
            (blocking_only && !is_blocking(each)))
            continue;
        found = true;
        if (invalidate)
            each->capture = FY_CU_STREAM_CAPTURE_STATUS_INVALIDATED;
    }
    return found;
}

fy_cu_result check_unsafe_call(void)
{
    return capture_mode != FY_CU_STREAM_CAPTURE_MODE_RELAXED && find_captures(false, true)
               ? FY_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
               : FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuThreadExchangeStreamCaptureMode(fy_cu_enum *mode)
{
    DRIVER_CALL;
    const fy_cu_enum previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return FY_CUDA_SUCCESS;
}

/* ---- Streams --------------------------------------------------------------------------------- */

static fy_cu_result make_stream(stream_kind kind, stream **made)
{
    stream *slot = streams;
    while (slot < streams + streams_used && slot->owner)
        slot++;
    if (slot == streams + MOST_STREAMS)
        return FY_CUDA_ERROR_OUT_OF_MEMORY;
    streams_used += slot == streams + streams_used;
    *slot = (stream){.owner = current_context(), .kind = kind, .thread = system_thread()};
    counts.streams += kind >= BLOCKING;
    *made = slot;
    return FY_CUDA_SUCCESS;
}

/* The stream that a handle means to this thread. */
static fy_cu_result resolve(fy_cu_stream handle, stream **found)
{
    *found = handle;
    if ((uintptr_t)handle > (uintptr_t)FY_CU_STREAM_PER_THREAD)
        return handle->owner == current_context() ? FY_CUDA_SUCCESS
                                                  : misuse(FY_CUDA_ERROR_INVALID_HANDLE);
    const stream_kind kind = handle == FY_CU_STREAM_PER_THREAD ? PER_THREAD : LEGACY;
    for (*found = streams; *found < streams + streams_used; ++*found)
        if ((*found)->owner == current_context() && (*found)->kind == kind &&
            (kind == LEGACY || (*found)->thread == system_thread()))
            return FY_CUDA_SUCCESS;
    return make_stream(kind, found);
}

fy_cu_result enqueue(fy_cu_stream handle, task work)
{
    stream *on = NULL;
    TRY(resolve(handle, &on));
    if (on->kind == LEGACY && find_captures(true, true))
        return FY_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    last_ticket++;
    if (on->capture) { /* the work goes into the graph, and does not run */
        on->capture = FY_CU_STREAM_CAPTURE_STATUS_INVALIDATED;
        return FY_CUDA_SUCCESS;
    }
    queued *added = malloc(sizeof *added);
    if (!added)
        return FY_CUDA_ERROR_OUT_OF_MEMORY;
    *added = (queued){queue.older, &queue, on, last_ticket, false, work};
    queue.older = queue.older->newer = added;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuStreamCreate(fy_cu_stream *made, unsigned flags)
{
    CONTEXT_CALL;
    return make_stream(flags & FY_CU_STREAM_NON_BLOCKING ? NON_BLOCKING : BLOCKING, made);
}

static void forget_stream(stream *gone)
{
    counts.streams -= gone->kind >= BLOCKING;
    gone->owner = NULL;
}

fy_cu_result HOST_DRIVER_ABI cuStreamDestroy_v2(fy_cu_stream handle)
{
    CONTEXT_CALL;
    stream *gone = NULL;
    TRY(resolve(handle, &gone));
    if (gone->kind < BLOCKING)
        return misuse(FY_CUDA_ERROR_INVALID_HANDLE);
    const queued *last = queue.older;
    while (last != &queue && last->on != gone)
        last = last->older;
    run_ticket(last->ticket);
    forget_stream(gone);
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuStreamGetCtx(fy_cu_stream handle, fy_cu_context *owner)
{
    DRIVER_CALL;
    *owner =
        (uintptr_t)handle > (uintptr_t)FY_CU_STREAM_PER_THREAD ? handle->owner : current_context();
    return check_context(*owner);
}

fy_cu_result HOST_DRIVER_ABI cuStreamGetGreenCtx(fy_cu_stream handle, fy_cu_green_context *green)
{
    DRIVER_CALL;
    fy_cu_context owner = NULL;
    TRY(cuStreamGetCtx(handle, &owner));
    *green = owner->only_thread ? (fy_cu_green_context)owner : NULL;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuStreamIsCapturing(fy_cu_stream handle, fy_cu_enum *capture)
{
    DRIVER_CALL;
    fy_cu_context owner = NULL;
    TRY(cuStreamGetCtx(handle, &owner));
    stream *asked = handle;
    if (owner == current_context()) /* only a default stream needs that */
        TRY(resolve(handle, &asked));
    if (asked->kind == LEGACY && find_captures(true, false))
        return FY_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *capture = asked->capture;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuStreamSynchronize(fy_cu_stream handle)
{
    CONTEXT_CALL;
    TRY(check_unsafe_call());
    TRY(enqueue(handle, (task){0}));
    run_ticket(last_ticket);
    return current_context()->sticky;
}

fy_cu_result HOST_DRIVER_ABI cuCtxSynchronize(void)
{
    CONTEXT_CALL;
    if (find_captures(false, true))
        return FY_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    run_all_work(current_context());
    return current_context()->sticky;
}

/* ---- Events ---------------------------------------------------------------------------------- */

fy_cu_result HOST_DRIVER_ABI cuEventCreate(fy_cu_event *made, unsigned flags)
{
    CONTEXT_CALL;
    (void)flags;
    for (event *slot = events; slot < events + MOST_EVENTS; slot++) {
        if (!slot->owner) {
            *slot = (event){.owner = current_context()};
            counts.events++;
            *made = slot;
            return FY_CUDA_SUCCESS;
        }
    }
    return FY_CUDA_ERROR_OUT_OF_MEMORY;
}

static fy_cu_result check_event(const event *checked)
{
    return checked && checked->owner == current_context() ? FY_CUDA_SUCCESS
                                                          : misuse(FY_CUDA_ERROR_INVALID_HANDLE);
}

static void forget_event(event *gone)
{
    counts.events--;
    gone->owner = NULL;
}

fy_cu_result HOST_DRIVER_ABI cuEventDestroy_v2(fy_cu_event gone)
{
    CONTEXT_CALL;
    TRY(check_event(gone));
    forget_event(gone);
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuEventRecord(fy_cu_event recorded, fy_cu_stream handle)
{
    CONTEXT_CALL;
    TRY(check_event(recorded));
    TRY(enqueue(handle, (task){0}));
    recorded->ticket = last_ticket;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuEventSynchronize(fy_cu_event awaited)
{
    CONTEXT_CALL;
    TRY(check_event(awaited));
    TRY(check_unsafe_call());
    run_ticket(awaited->ticket);
    return current_context()->sticky;
}

/* ---- Controls -------------------------------------------------------------------------------- */

void destroy_streams(const context *owner)
{
    run_all_work(owner);
    for (stream *each = streams; each < streams + streams_used; each++)
        if (each->owner == owner)
            forget_stream(each);
    for (event *each = events; each < events + MOST_EVENTS; each++)
        if (each->owner == owner)
            forget_event(each);
}

fy_cu_result double_launch(fy_cu_stream handle, double_kernel *kernel, void *argument)
{
    CONTEXT_CALL;
    return enqueue(handle, (task){.kernel = kernel, .to = argument});
}

size_t double_pending_copies(void)
{
    LOCKED;
    size_t count = 0;
    for (const queued *each = queue.newer; each != &queue; each = each->newer)
        count += (each->work.size > 0 || each->work.changes.twin) && !each->on->owner->sticky;
    return count;
}

void double_begin_capture(fy_cu_stream handle)
{
    LOCKED;
    stream *captured = NULL;
    if (resolve(handle, &captured) == FY_CUDA_SUCCESS)
        captured->capture = FY_CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

bool double_end_capture(fy_cu_stream handle)
{
    LOCKED;
    stream *captured = NULL;
    if (resolve(handle, &captured) != FY_CUDA_SUCCESS)
        return false;
    const bool valid = captured->capture == FY_CU_STREAM_CAPTURE_STATUS_ACTIVE;
    captured->capture = FY_CU_STREAM_CAPTURE_STATUS_NONE;
    return valid;
}
