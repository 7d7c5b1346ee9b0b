/* One thread's part in a trace. Descriptions put their steps in its two queues. Those that stay in
 * the leaf are visited at once, while its marks and memory are at hand; the rest wait on the stack.
 */
#ifndef FY_TRACER_H
#define FY_TRACER_H

#include "mirror/trace/far.h"
#include "mirror/trace/site.h"
#include "mirror/trace/stack.h"
#include "mirror/trace/watcher.h"

enum {
    FY_QUEUE_STEPS = 768,
    FY_PLAIN_STEPS = FY_PACKET_STEPS,
    FY_RECENT_STEPS = 256,
    FY_RECENT_SHAPES = 128,
    FY_LONE_CELLS = 32,
    FY_DEEPEST_INCLUDE = 8
};

/* What the threads of one trace share. */
typedef struct fy_team {
    fy_exchange exchange;
    fy_tag_rights rights;
    _Alignas(64) fy_marks *marks;
    const fy_loops *loops;
    void *context;
    const void *adapter;
    fy_trace_options options;
    ferry_site_kind block; /* that all of this trace lies under */
    fy_paint paint;
    void (*help)(void *team, int worker);
} fy_team;

/* The object whose description is running. */
typedef struct fy_body {
    uintptr_t object;
    const ferry_site *site;
    size_t grown; /* as in its shape. Between descriptions it is 0, like the walk's slots */
} fy_body;

/* In `grown`, once the description has entered a block, which it might return from. */
enum { FY_HAD_BLOCK = 1 };

static inline size_t fy_body_size(const fy_body *body)
{
    return fy_max(body->grown & ~(size_t)FY_HAD_BLOCK, body->site->size);
}

/* A shape that an object has had lately. Finding one here takes half as long as finding its tag. */
typedef struct fy_recent_shape {
    const ferry_site *site;
    uint64_t slots[FERRY_PLANES_ / 2];
    uint32_t grown;
    uint16_t last_word; /* of a leaf, at which it fits */
    uint8_t tag;
} fy_recent_shape;

/* Links outside any object, which wait to be marked. */
typedef struct fy_lone_cell {
    uint64_t links;
    uintptr_t host;
    const ferry_site *site;
} fy_lone_cell;

typedef struct fy_tracer {
    ferry_walk walk;  /* first, so that descriptions lead here */
    ferry_step *head; /* of the objects' queue, which ends at its top */
    fy_body body;
    fy_marker marker;
    fy_team *team;
    const fy_watcher *watcher; /* or NULL */
    ferry_site_kind block;     /* that the running line lies under */
    fy_paint paint;
    size_t quick_words; /* FY_LEAF_WORDS, or 0 if all lines are seen or data is not two-way */
    bool may_ask;       /* for helpers */
    bool is_scouting;
    bool is_watched;      /* in every line */
    ptrdiff_t credit;     /* for staying in a leaf; if negative, the batches to go without */
    size_t fresh_packets; /* to take before looking for stale steps again */
    size_t visits, detours, next_share, next_scout;
    uintptr_t frame; /* descriptions have their locals below this */

    /* Descriptions that are running within the body's. */
    size_t depth;
    fy_body included[FY_DEEPEST_INCLUDE];

    /* How many lines the last description to come to the library has run, and for which object. */
    size_t lines;
    uintptr_t lines_object;

    const ferry_site *leaf_site; /* some line that named a link in the walk's leaf */
    size_t lone_count;

    /* For plain data. */
    fy_leaf *open_leaf;    /* that the last step lay in, or NULL */
    uintptr_t last_missed; /* the last target outside it */
    uintptr_t last_full;   /* the object whose lines last filled the queue */

    /* For an ordered heap. */
    uintptr_t ahead;  /* how far it has been fetched */
    ptrdiff_t stride; /* by which each fetch moves on; negative if the trace goes downwards */

    fy_far far_arrays;

    _Alignas(64) fy_recent_shape shapes[FY_RECENT_SHAPES];
    ferry_step recent[FY_RECENT_STEPS];
    ferry_step queue[FY_QUEUE_STEPS];
    ferry_step plain[FY_PLAIN_STEPS];
    fy_lone_cell lone_cells[FY_LONE_CELLS];
    fy_stack stack;
} fy_tracer;

static inline bool fy_tracer_has_failed(const fy_tracer *tracer)
{
    return fy_first_error_is_set(&tracer->marker.marks->error);
}

static inline void fy_tracer_fail(fy_tracer *tracer, ferry_status status)
{
    fy_first_error_keep(&tracer->marker.marks->error, status);
}

/* With no room in the queues, every line comes to the library. */
static inline void fy_tracer_set_block(fy_tracer *tracer, ferry_site_kind block)
{
    const bool sees_all = tracer->is_watched || block != tracer->team->block;
    tracer->block = block;
    tracer->walk.objects.limit = tracer->queue + (sees_all ? 0 : FY_QUEUE_STEPS);
    tracer->walk.plain.limit = tracer->plain + (sees_all ? 0 : FY_PLAIN_STEPS);
}

void fy_tracer_overflow(fy_tracer *tracer);

FY_INLINE void fy_tracer_push(fy_tracer *tracer, ferry_step step)
{
    if (FY_RARELY(tracer->stack.depth == FY_STACK_STEPS))
        fy_tracer_overflow(tracer);
    tracer->stack.steps[tracer->stack.depth++] = step;
}

FY_INLINE ferry_step *fy_recent_step_for(fy_tracer *tracer, const ferry_step *step)
{
    return &tracer->recent[(uintptr_t)step->target * FY_GOLDEN >> 56];
}

/* Whether the step was taken lately. Many links to one parent, one name or one array then cost a
 * comparison each. */
FY_INLINE bool fy_tracer_has_taken(fy_tracer *tracer, const ferry_step *step)
{
    const ferry_step *recent = fy_recent_step_for(tracer, step);
    return recent->target == step->target && recent->site == step->site &&
           recent->count == step->count;
}

/* The same, for a step that the caller will take if not. */
FY_INLINE bool fy_tracer_repeats(fy_tracer *tracer, const ferry_step *step)
{
    if (fy_tracer_has_taken(tracer, step))
        return true;
    *fy_recent_step_for(tracer, step) = *step;
    return false;
}

/* For a step that must wait. */
FY_INLINE void fy_tracer_defer(fy_tracer *tracer, const ferry_step *step)
{
    if (!fy_tracer_repeats(tracer, step))
        fy_tracer_push(tracer, *step);
}

/* Leaves a packet's worth for any thread, while a description is running. */
void fy_tracer_give(fy_tracer *tracer, const ferry_step *steps);

/* Adds a step to the objects' queue, and makes room if it must. */
void fy_tracer_enqueue(fy_tracer *tracer, ferry_step step);

/* Whether it is time to wake other threads, or to give them work. */
static inline bool fy_tracer_should_share(const fy_tracer *tracer)
{
    return tracer->visits >= tracer->next_share &&
           (tracer->may_ask || fy_exchange_is_starved(&tracer->team->exchange));
}

void fy_tracer_call_helpers(fy_tracer *tracer);

/* For a packet just taken. Drops steps whose objects were visited while it waited. */
void fy_tracer_drop_stale(fy_tracer *tracer);

/* Marks a word of any object in one plane. */
void fy_tracer_mark(fy_tracer *tracer, const ferry_site *site, size_t plane, uintptr_t word);
void fy_tracer_flush_links(fy_tracer *tracer);

/* Marks the slots that a description noted inline, one by one. */
void fy_tracer_mark_slots(fy_tracer *tracer, const ferry_site *site, uintptr_t object);

/* The size of `count` elements at `address`. Fails the trace, and returns SIZE_MAX, if they cannot
 * be there. */
static inline size_t fy_tracer_check_size(fy_tracer *tracer, const ferry_site *site,
                                          uintptr_t address, int64_t count)
{
    const size_t size = fy_size_of(site, count);
    if (size < FY_LARGE_SIZE && address < UINTPTR_MAX - 2 * FY_LEAF_SPAN &&
        site->align <= FY_MOST_ALIGNED)
        return size;
    const ferry_status status = fy_check_size(site, address, count);
    fy_tracer_fail(tracer, status);
    return status == FERRY_OK ? size : SIZE_MAX;
}

#endif
