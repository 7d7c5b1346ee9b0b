/* Streams, events and waits.
 *
 * Where the order is in doubt, more is assumed and not less, which can hide a finding but never
 * invents one. So all contexts share one legacy stream, and a stream of unknown origin is blocking.
 */
#include "call.h"
#include "driver.h"
#include "table.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Every other queue is named by an address. */
enum { LEGACY_QUEUE = 1 };

static table non_blocking = EMPTY_TABLE;
static atomic_bool has_captured;

/* The legacy stream and the blocking streams wait for each other. These are the blocking streams
 * that were used since the legacy stream last was: each has waited for it, and it for none. */
static struct {
    pthread_mutex_t lock;
    queue_id *queues;
    size_t count, capacity;
} ahead = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_ahead(queue_id queue)
{
    for (size_t i = ahead.count; i-- > 0;)
        if (ahead.queues[i] == queue)
            return true;
    return false;
}

static void add_ahead(queue_id queue)
{
    if (ahead.count == ahead.capacity) {
        const size_t capacity = 2 * ahead.capacity + 16;
        queue_id *queues = realloc(ahead.queues, capacity * sizeof *queues);
        if (!queues)
            return;
        ahead.queues = queues;
        ahead.capacity = capacity;
    }
    ahead.queues[ahead.count++] = queue;
}

static void order_with_legacy(queue_id queue)
{
    pthread_mutex_lock(&ahead.lock);
    if (queue == LEGACY_QUEUE) {
        while (ahead.count > 0)
            note_queue_awaits_queue(LEGACY_QUEUE, ahead.queues[--ahead.count]);
    } else if (!is_ahead(queue)) {
        note_queue_awaits_queue(queue, LEGACY_QUEUE);
        add_ahead(queue);
    }
    pthread_mutex_unlock(&ahead.lock);
}

/* Events draw other streams into a capture, so the driver is asked. */
static bool is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return has_captured && driver.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

queue_id queue_for(const call *c, CUstream stream)
{
    static _Thread_local char own_stream;
    if (!stream)
        stream = c->per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;

    queue_id queue = LEGACY_QUEUE;
    if (stream != CU_STREAM_LEGACY) {
        if (is_capturing(stream))
            return CAPTURED_QUEUE;
        queue = stream == CU_STREAM_PER_THREAD ? (uintptr_t)&own_stream : (uintptr_t)stream;
        if (table_get(&non_blocking, (uintptr_t)stream))
            return queue;
    }
    order_with_legacy(queue);
    return queue;
}

void creates_stream(call *c, const CUstream *out, unsigned flags)
{
    if (c->phase == CALL_SUCCEEDED)
        table_set(&non_blocking, (uintptr_t)*out, flags & CU_STREAM_NON_BLOCKING);
}

void destroys_stream(call *c, CUstream stream)
{
    if (c->phase == CALL_STARTING)
        table_set(&non_blocking, (uintptr_t)stream, 0);
}

void begins_capture(void)
{
    has_captured = true;
}

queue_id queue_used(const call *c, CUstream stream)
{
    const queue_id queue = c->phase == CALL_SUCCEEDED ? queue_for(c, stream) : 0;
    return queue == CAPTURED_QUEUE ? 0 : queue;
}

void records_event(call *c, CUevent event, CUstream stream)
{
    const queue_id queue = queue_used(c, stream);
    if (queue)
        note_marker((uintptr_t)event, queue);
}

void awaits_event(call *c, CUstream stream, CUevent event)
{
    const queue_id queue = queue_used(c, stream);
    if (queue)
        note_queue_awaits_marker(queue, (uintptr_t)event);
}

/* Beforehand, since another thread may be given the handle at once. */
void destroys_event(call *c, CUevent event)
{
    if (c->phase == CALL_STARTING)
        note_marker_destroyed((uintptr_t)event);
}

void finishes_event(call *c, CUevent event)
{
    if (c->phase == CALL_SUCCEEDED)
        note_marker_done((uintptr_t)event);
}

void finishes_stream(call *c, CUstream stream)
{
    const queue_id queue = queue_used(c, stream);
    if (queue)
        note_queue_done(queue);
}

void finishes_all(call *c)
{
    if (c->phase == CALL_SUCCEEDED)
        note_all_done();
}

void lets_off_stream(call *c, CUstream stream)
{
    if (c->phase == CALL_SUCCEEDED)
        note_unchecked(UNCHECKED_ORDER);
    finishes_stream(c, stream);
}

void lets_off_all(call *c)
{
    if (c->phase == CALL_SUCCEEDED)
        note_unchecked(UNCHECKED_ORDER);
    finishes_all(c);
}
