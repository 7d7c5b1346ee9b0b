/* Vector clocks. Each queue has a lane, and each piece of work a tick from one counter. A clock
 * holds, for each lane, the last tick that it stands behind. */
#include "order.h"

#include "../tree.h"
#include "engine.h"

#include <string.h>

enum { MAX_LANES = 64, MAX_MARKERS = 4096, USES = sizeof(fy_uses) / sizeof(fy_work) };

typedef struct vector_clock {
    uint64_t ticks[MAX_LANES];
    fy_gates gates; /* the tick of the newest gate; it may stand behind any older one too */
} vector_clock;

typedef struct gate {
    fy_node node;
    uint64_t tick;
} gate;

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
    fy_tree markers, closed_gates;
    bool has_unseen_commands, has_unseen_waits;
} order;

static void join(vector_clock *into, const vector_clock *other)
{
    for (unsigned lane = 0; lane < order.lane_count; lane++)
        if (into->ticks[lane] < other->ticks[lane])
            into->ticks[lane] = other->ticks[lane];
    if (into->gates < other->gates)
        into->gates = other->gates;
}

static bool covers(const vector_clock *clock, fy_work work)
{
    return clock->ticks[work.lane] >= work.tick;
}

static void mark_done(const vector_clock *clock)
{
    join(&order.done, clock);
    for (unsigned lane = 0; order.has_unseen_commands && lane < order.lane_count; lane++)
        order.done.ticks[lane] = order.lanes[lane].ticks[lane];
}

static void finish(const vector_clock *clock)
{
    mark_done(clock);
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
    mark_done(queue_clock(queue));
}

bool fy_work_succeeded(fy_work work)
{
    return covers(&order.succeeded, work);
}

bool fy_work_precedes(fy_work work, queue_id queue)
{
    return covers(&order.done, work) || order.has_unseen_commands ||
           covers(queue_clock(queue), work);
}

fy_gates fy_gates_before(queue_id queue)
{
    if (!order.closed_gates.count)
        return 0;
    return order.has_unseen_commands ? order.now : queue_clock(queue)->gates;
}

bool fy_gates_may_be_closed(fy_gates gates)
{
    const gate *oldest = (const gate *)order.closed_gates.oldest;
    return oldest && oldest->tick <= gates;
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

const fy_work *fy_uses_unfinished(const fy_uses *uses)
{
    for (const fy_work *use = uses->latest; use < uses->latest + USES; use++)
        if (!covers(&order.done, *use) && !order.has_unseen_waits)
            return use;
    return NULL;
}

const fy_work *fy_uses_unordered(const fy_uses *uses, queue_id queue)
{
    for (const fy_work *use = uses->latest; use < uses->latest + USES; use++)
        if (!fy_work_precedes(*use, queue))
            return use;
    return NULL;
}

void fy_order_abandon(void)
{
    memset(&order, 0, sizeof order);
}

static void set_marker(marker_id marker, const vector_clock *clock)
{
    marker_record *record = fy_tree_obtain(&order.markers, (fy_key){0, marker}, sizeof *record);
    record->clock = *clock;
    if (order.markers.count > MAX_MARKERS) {
        marker_record *oldest = (marker_record *)order.markers.oldest;
        join(&order.dropped, &oldest->clock);
        fy_tree_delete(&order.markers, &oldest->node);
    }
}

static void drop(fy_tree *tree, marker_id marker)
{
    fy_node *node = fy_tree_find(tree, (fy_key){0, marker});
    if (node)
        fy_tree_delete(tree, node);
}

void note_marker(marker_id marker, queue_id queue)
{
    if (!fy_engine_enter())
        return;
    set_marker(marker, queue_clock(queue));
    fy_engine_leave();
}

/* Work behind a gate that is destroyed while closed never runs, so it needs no excuse. */
void note_marker_destroyed(marker_id marker)
{
    if (!fy_engine_enter())
        return;
    drop(&order.markers, marker);
    drop(&order.closed_gates, marker);
    fy_engine_leave();
}

void note_gate(marker_id marker)
{
    if (!fy_engine_enter())
        return;
    drop(&order.closed_gates, marker); /* so that the tree's oldest has the least tick */
    gate *closed = fy_tree_obtain(&order.closed_gates, (fy_key){0, marker}, sizeof *closed);
    closed->tick = ++order.now;
    set_marker(marker, &(vector_clock){.gates = closed->tick});
    fy_engine_leave();
}

void note_gate_opened(marker_id marker)
{
    if (!fy_engine_enter())
        return;
    drop(&order.closed_gates, marker);
    fy_engine_leave();
}

void note_unseen_commands(bool can_block)
{
    if (!fy_engine_enter())
        return;
    order.has_unseen_commands = true;
    order.has_unseen_waits |= can_block;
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
