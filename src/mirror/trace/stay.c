#include "mirror/trace/stay.h"

#include "mirror/trace/plain.h"
#include "mirror/trace/visit.h"

enum {
    LINE = 64,
    FETCHES_A_STEP = 2,
    /* With this many steps in a leaf, most of its neighbour is worth fetching. */
    DENSE_STEPS = 48,
    /* How far down the stack to look for steps into that neighbour. */
    NEWEST_STEPS = 48
};

/* Visits the objects. Returns how many steps there were. */
__attribute__((noinline)) static size_t visit_in_leaf(fy_tracer *tracer, fy_leaf *leaf)
{
    const fy_shapes *shapes = &tracer->marker.marks->shapes;
    const uintptr_t host = leaf->host;
    uintptr_t ahead = tracer->ahead;
    size_t count = 0;
    for (const ferry_step *step = NULL; (step = tracer->head++) != tracer->walk.objects.top;) {
        const uintptr_t target = (uintptr_t)step->target;
        const size_t word = fy_word_at(target - host);
        if (__builtin_expect(step->count == FERRY_ONE_SMALL_ && word < tracer->quick_words, 1)) {
            count++;
            for (size_t i = 0; i < FETCHES_A_STEP; i++)
                __builtin_prefetch((const void *)(ahead += (uintptr_t)tracer->stride), 0, 2);
            if (FY_RARELY(!fy_visit_small(tracer, shapes, leaf, word, step->site, target)))
                fy_visit_any(tracer, *step);
        } else if (target - host >= FY_LEAF_SPAN) {
            fy_tracer_defer(tracer, step);
        } else {
            count++;
            fy_visit_any(tracer, *step);
        }
    }
    tracer->ahead = ahead;
    tracer->head = tracer->walk.objects.top = tracer->queue;
    return count;
}

/* Moves the newest steps that lie in a leaf from the stack to the queue, and says if any did. */
static bool take_steps_in(fy_tracer *tracer, uintptr_t host, size_t newest)
{
    fy_stack *stack = &tracer->stack;
    const ferry_step *end = stack->steps + stack->depth;
    ferry_step *kept = stack->steps + stack->depth - fy_min(stack->depth, newest);
    for (const ferry_step *step = kept; step != end; step++) {
        if ((uintptr_t)step->target - host < FY_LEAF_SPAN && step->count == FERRY_ONE_SMALL_)
            *tracer->walk.objects.top++ = *step;
        else
            *kept++ = *step;
    }
    stack->depth = (size_t)(kept - stack->steps);
    return kept != end;
}

/* How far `ahead` lies beyond the edge by which the trace enters a leaf. */
static ptrdiff_t lead_in(const fy_tracer *tracer, uintptr_t host)
{
    return (ptrdiff_t)(tracer->stride > 0 ? tracer->ahead - host
                                          : host + FY_LEAF_SPAN - 1 - tracer->ahead);
}

/* Fetches what is left of the leaf, and spreads the one after it over as many steps as the last
 * leaf had. */
static void pace_fetching(fy_tracer *tracer, uintptr_t host, size_t steps)
{
    const ptrdiff_t span = FY_LEAF_SPAN;
    const ptrdiff_t sign = tracer->stride > 0 ? 1 : -1;
    ptrdiff_t lead = lead_in(tracer, host);
    if (lead < 0 || lead > 3 * span)
        lead = 0;
    const uintptr_t edge = sign > 0 ? host : host + FY_LEAF_SPAN - 1;
    for (; steps >= DENSE_STEPS && lead < span; lead += LINE)
        __builtin_prefetch((const void *)(edge + (uintptr_t)(sign * lead)), 0, 2);
    tracer->ahead = edge + (uintptr_t)(sign * (lead < span * 3 / 2 ? lead : span * 3 / 2));
    tracer->stride =
        sign * (ptrdiff_t)fy_min(LINE, 1 + FY_LEAF_SPAN * 9 / 8 / FETCHES_A_STEP / (steps + 1));
}

/* The neighbour that the queue now has steps for, or NULL. */
static fy_leaf *go_on(fy_tracer *tracer, uintptr_t host, size_t steps)
{
    for (int turns = 0; turns < 2; turns++, tracer->stride = -tracer->stride) {
        const uintptr_t next = tracer->stride > 0 ? host + FY_LEAF_SPAN : host - FY_LEAF_SPAN;
        if (!take_steps_in(tracer, next, steps < DENSE_STEPS ? 1 + steps / 2 : NEWEST_STEPS))
            continue;
        pace_fetching(tracer, next, steps);
        fy_leaf *leaf =
            fy_leaf_for(&tracer->marker, tracer->head->site, (uintptr_t)tracer->head->target);
        if (!leaf)
            tracer->walk.objects.top = tracer->queue;
        return leaf;
    }
    return NULL;
}

void fy_stay(fy_tracer *tracer, fy_leaf *leaf, uintptr_t from)
{
    if ((size_t)lead_in(tracer, leaf->host) > 3 * FY_LEAF_SPAN)
        tracer->ahead = from;
    while (leaf) {
        const size_t steps = visit_in_leaf(tracer, leaf);
        tracer->visits += steps;
        if (tracer->walk.plain.top != tracer->plain) {
            tracer->open_leaf = leaf;
            fy_drain_plain(tracer);
        }
        fy_heed_others(&tracer->marker.writer);
        leaf = steps > 0 && !fy_tracer_should_share(tracer) && !fy_tracer_has_failed(tracer)
                   ? go_on(tracer, leaf->host, steps)
                   : NULL;
    }
}
