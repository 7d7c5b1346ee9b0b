/* Which work is known to come before which, and which is known to be done. */
#ifndef CHECK_ENGINE_ORDER_H
#define CHECK_ENGINE_ORDER_H

#include "../events.h"

/* One launch or transfer. All zeroes is work that is done. */
typedef struct fy_work {
    const char *call;
    uint64_t tick;
    unsigned lane;
} fy_work;

fy_work fy_work_enqueue(const char *call, queue_id queue);

/* The call that is about to run returns only when the queue is empty. */
void fy_order_expect_done(queue_id queue);

/* Done, and not merely expected to be, so it cannot be what has faulted. */
bool fy_work_succeeded(fy_work work);

/* Whether the work is done, or will be when the queue's next work starts. */
bool fy_work_precedes(fy_work work, queue_id queue);

/* Stands for the gates that some work is behind. 0 is none. */
typedef uint64_t fy_gates;

/* Those before the queue's next work. */
fy_gates fy_gates_before(queue_id queue);
bool fy_gates_may_be_closed(fy_gates gates);

static inline bool fy_queue_is_held(queue_id queue)
{
    return fy_gates_may_be_closed(fy_gates_before(queue));
}

/* The latest work to use some memory, on each of a few queues. */
typedef struct fy_uses {
    fy_work latest[4];
} fy_uses;

void fy_uses_add(fy_uses *uses, fy_work work);

/* A use that may still be running, or NULL. */
const fy_work *fy_uses_unfinished(const fy_uses *uses);

/* A use that may still be running when the queue's next work starts, or NULL. */
const fy_work *fy_uses_unordered(const fy_uses *uses, queue_id queue);

void fy_order_abandon(void);

#endif
