/* Vector clocks. Each queue has a lane, and each piece of work a tick from one counter. A clock
 * holds, for each lane, the last tick that it stands behind. */
#include "order.h"

#include "engine.h"
#include "../tree.h"

#include <string.h>

enum { MAX_LANES = 64, MAX_MARKERS = 4096, USES = sizeof(fy_uses) / sizeof(fy_work) };

typedef struct vector_clock {
    uint64_t ticks[MAX_LANES];
} vector_clock;

typedef struct marker_record {
    fy_node node;
    vector_clock clock;
} marker_record;

static struct {
    uint64_t now;
    unsigned lane_count;
    queue_id queues[MAX_LANES];
    uint64_t last_used[MAX_LANES];
    vector_clock lanes[MAX_LANES];
    vector_clock done, succeeded;
    vector_clock dropped; /* behind every marker that there was no room for */
    fy_tree markers;
} order;

static void join(vector_clock *into, const vector_clock *other)
{
    for (unsigned lane = 0; lane < order.lane_count; lane++)
        if (into->ticks[lane] < other->ticks[lane])
            into->ticks[lane] = other->ticks[lane];
}

static bool covers(const vector_clock *clock, fy_work work)
{
    return clock->ticks[work.lane] >= work.tick;
}

static void finish(const vector_clock *clock)
{
    join(&order.done, clock);
    join(&order.succeeded, clock);
}

/* With no lane left, the idlest queue is taken to be done, and gives up its own. */
static unsigned vacant_lane(void)
{
    if (order.lane_count < MAX_LANES)
        return order.lane_count++;
    unsigned idlest = 0;
    for (unsigned lane = 1; lane < MAX_LANES; lane++)
        if (order.last_used[lane] < order.last_used[idlest])
            idlest = lane;
    finish(&order.lanes[idlest]);
    return idlest;
}

static unsigned lane_of(queue_id queue)
{
    unsigned lane = 0;
    while (lane < order.lane_count && order.queues[lane] != queue)
        lane++;
    if (lane == order.lane_count) {
        lane = vacant_lane();
        order.queues[lane] = queue;
    }
    order.last_used[lane] = ++order.now;
    return lane;
}

static vector_clock *queue_clock(queue_id queue)
{
    return &order.lanes[lane_of(queue)];
}

static const vector_clock *marker_clock(marker_id marker)
{
    const marker_record *record = fy_tree_find(&order.markers, (fy_key){0, marker});
    return record ? &record->clock : &order.dropped;
}

fy_work fy_work_enqueue(const char *call, queue_id queue)
{
    unsigned lane = lane_of(queue);
    order.lanes[lane].ticks[lane] = order.now;
    return (fy_work){call, order.now, lane};
}

void fy_order_expect_done(queue_id queue)
{
    /* Had the last such call met a fault, note_fault would have come by now. */
    join(&order.succeeded, &order.done);
    join(&order.done, queue_clock(queue));
}

bool fy_work_succeeded(fy_work work)
{
    return covers(&order.succeeded, work);
}

void fy_uses_add(fy_uses *uses, fy_work work)
{
    fy_work *replaced = uses->latest;
    for (fy_work *use = uses->latest; use < uses->latest + USES; use++) {
        if (use->lane == work.lane) {
            replaced = use;
            break;
        }
        if (use->tick < replaced->tick)
            replaced = use;
    }
    *replaced = work;
}

static const fy_work *first_uncovered(const fy_uses *uses, const vector_clock *clock)
{
    for (const fy_work *use = uses->latest; use < uses->latest + USES; use++)
        if (!covers(&order.done, *use) && !covers(clock, *use))
            return use;
    return NULL;
}

const fy_work *fy_uses_unfinished(const fy_uses *uses)
{
    return first_uncovered(uses, &order.done);
}

const fy_work *fy_uses_unordered(const fy_uses *uses, queue_id queue)
{
    return first_uncovered(uses, queue_clock(queue));
}

void fy_order_abandon(void)
{
    memset(&order, 0, sizeof order);
}

void note_marker(marker_id marker, queue_id queue)
{
    if (!fy_engine_enter())
        return;
    marker_record *record = fy_tree_obtain(&order.markers, (fy_key){0, marker}, sizeof *record);
    record->clock = *queue_clock(queue);
    if (order.markers.count > MAX_MARKERS) {
        marker_record *oldest = (marker_record *)order.markers.oldest;
        join(&order.dropped, &oldest->clock);
        fy_tree_delete(&order.markers, &oldest->node);
    }
    fy_engine_leave();
}

void note_marker_destroyed(marker_id marker)
{
    if (!fy_engine_enter())
        return;
    fy_node *node = fy_tree_find(&order.markers, (fy_key){0, marker});
    if (node)
        fy_tree_delete(&order.markers, node);
    fy_engine_leave();
}

void note_queue_awaits_marker(queue_id queue, marker_id marker)
{
    if (!fy_engine_enter())
        return;
    join(queue_clock(queue), marker_clock(marker));
    fy_engine_leave();
}

void note_queue_awaits_queue(queue_id queue, queue_id other)
{
    if (!fy_engine_enter())
        return;
    join(queue_clock(queue), queue_clock(other));
    fy_engine_leave();
}

void note_marker_done(marker_id marker)
{
    if (!fy_engine_enter())
        return;
    finish(marker_clock(marker));
    fy_engine_leave();
}

void note_queue_done(queue_id queue)
{
    if (!fy_engine_enter())
        return;
    finish(queue_clock(queue));
    fy_engine_leave();
}

void note_all_done(void)
{
    if (!fy_engine_enter())
        return;
    for (unsigned lane = 0; lane < order.lane_count; lane++)
        finish(&order.lanes[lane]);
    fy_engine_leave();
}
