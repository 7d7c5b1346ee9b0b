#include "mirror/trace/plain.h"

#include "mirror/trace/visit.h"

/* A longer one costs more to visit again than to look up among the recent steps. */
#define LONGEST_SHORT ((size_t)256)

/* A long string is read in aligned stretches, each by whoever claims it, so that many pointers into
 * one text do not each read to its end. The stretches touch, and are joined later. */
static void visit_long_string(fy_tracer *tracer, const ferry_site *site, uintptr_t begin,
                              size_t size)
{
    if (size < FY_LARGE_SIZE) {
        fy_paint_bytes(&tracer->marker, site, tracer->paint, begin, size, 1);
        return;
    }
    uintptr_t end = begin - begin % FY_LARGE_SIZE + FY_LARGE_SIZE;
    for (size_t length = FY_LARGE_SIZE; length == FY_LARGE_SIZE;
         end += fy_min(length + 1, FY_LARGE_SIZE)) {
        if (((const char *)end)[-1] == '\0' || !fy_claim_stretch(&tracer->marker, site, end))
            break;
        length = strnlen((const char *)end, FY_LARGE_SIZE);
    }
    fy_add_note(&tracer->marker, FY_LARGE + tracer->paint, (fy_note){begin, end - begin, site});
}

/* One that is large, has a single byte, or leaves its leaf. */
__attribute__((noinline)) static void visit_unusual(fy_tracer *tracer, const ferry_step *step,
                                                    size_t size)
{
    if (step->site->kind == FERRY_SITE_STRING)
        visit_long_string(tracer, step->site, (uintptr_t)step->target, size);
    else
        fy_visit_any(tracer, *step);
}

FY_INLINE size_t size_of_plain(const ferry_step *step)
{
    return step->site->kind == FERRY_SITE_STRING ? strnlen(step->target, FY_LARGE_SIZE - 1) + 1
                                                 : (size_t)step->count * step->site->size;
}

/* `mask` is the leaf's, for the trace's direction. False if the step was long, or was unusual and
 * may have taken the writer to other leaves. */
FY_INLINE bool visit_plain(fy_access access, fy_tracer *tracer, fy_leaf *leaf, uint64_t *mask,
                           const ferry_step *step)
{
    const ferry_site *site = step->site;
    const uintptr_t target = (uintptr_t)step->target;
    const size_t begin = target % FY_LEAF_SPAN;
    const size_t size = size_of_plain(step);
    if (FY_RARELY(size - 2 >= FY_LARGE_SIZE - 2 || begin + size > FY_LEAF_SPAN)) {
        visit_unusual(tracer, step, size);
        return false;
    }
    if (site->kind != FERRY_SITE_STRING) {
        const size_t known = atomic_load_explicit(&leaf->align, memory_order_relaxed);
        if (FY_RARELY(known < 16 || known < site->align || site->kind != FERRY_SITE_ARRAY))
            fy_raise_align(leaf, fy_alignment_to_keep(site, target, size));
    }
    fy_paint_mask(&tracer->marker, access, mask, begin, begin + size - 1);
    return size <= LONGEST_SHORT;
}

static uint64_t *mask_for(fy_tracer *tracer, fy_leaf *leaf)
{
    return fy_table_for(&tracer->marker, &leaf->paints[tracer->paint], FY_LEAF_WORDS);
}

void fy_visit_plain(fy_tracer *tracer, fy_leaf *leaf, const ferry_step *step)
{
    uint64_t *mask = mask_for(tracer, leaf);
    if (mask)
        visit_plain(fy_access_to(&tracer->marker, leaf), tracer, leaf, mask, step);
}

/* For a step outside the open leaf. Where the steps are in order, it opens the step's leaf. */
__attribute__((noinline)) static bool move_on(fy_tracer *tracer, const ferry_step *step)
{
    const uintptr_t target = (uintptr_t)step->target;
    const uintptr_t last = tracer->last_missed;
    tracer->last_missed = target;
    if (!fy_needs_leaf(step)) {
        tracer->visits++;
        fy_visit_any(tracer, *step);
        return false;
    }
    if (!fy_are_near(target, last) &&
        !(tracer->open_leaf && (fy_are_near(target, tracer->open_leaf->host) ||
                                fy_are_near(target, tracer->open_leaf->host + FY_LEAF_SPAN)))) {
        fy_tracer_push(tracer, *step);
        return false;
    }
    fy_leaf *leaf = fy_leaf_for(&tracer->marker, step->site, target);
    if (leaf)
        tracer->open_leaf = leaf;
    return leaf != NULL;
}

/* Steps in the open leaf are not looked up, so one that is long must not leave it open. */
static void close_leaf(fy_tracer *tracer, const ferry_step *step)
{
    *fy_recent_step_for(tracer, step) = *step;
    tracer->open_leaf = NULL;
    tracer->last_missed = (uintptr_t)step->target;
}

/* Visits the first step, which lies in the open leaf, and the next for as long as they do too.
 * Returns the first that is left. */
FY_INLINE const ferry_step *visit_run(fy_access access, fy_tracer *tracer, const ferry_step *step,
                                      const ferry_step *end)
{
    fy_leaf *leaf = tracer->open_leaf;
    const uintptr_t host = leaf->host;
    uint64_t *mask = mask_for(tracer, leaf);
    for (; mask && step != end; step++) {
        if (FY_RARELY((uintptr_t)step->target - host >= FY_LEAF_SPAN)) {
            if (!fy_tracer_has_taken(tracer, step))
                return step;
        } else if (!visit_plain(access, tracer, leaf, mask, step)) {
            close_leaf(tracer, step);
            return step + 1;
        }
    }
    return end;
}

FY_INLINE void drain(bool vector, fy_tracer *tracer, const ferry_step *step, const ferry_step *end)
{
    (void)vector;
    while (step != end) {
        const fy_leaf *open = tracer->open_leaf;
        if (!(open && (uintptr_t)step->target - open->host < FY_LEAF_SPAN) &&
            (fy_tracer_repeats(tracer, step) || !move_on(tracer, step))) {
            step++;
            continue;
        }
        const ferry_step *first = step;
        const fy_access access = fy_access_to(&tracer->marker, tracer->open_leaf);
        step = access == FY_PLAINLY ? visit_run(FY_PLAINLY, tracer, step, end)
                                    : visit_run(access, tracer, step, end);
        tracer->visits += (size_t)(step - first);
    }
}

FY_TWICE(drain, (fy_tracer * tracer, const ferry_step *step, const ferry_step *end), tracer, step,
         end)

void fy_drain_plain(fy_tracer *tracer)
{
    const ferry_step *step = tracer->plain;
    const ferry_step *end = tracer->walk.plain.top;
    tracer->walk.plain.top = tracer->plain;
    for (; tracer->watcher && step != end; step++)
        fy_tracer_defer(tracer, step);
    FY_CHOOSE(tracer->team->loops, drain)(tracer, step, end);
}

/* An object that fills the queue twice has a long loop, and other threads can take its steps. */
void fy_make_room_for_plain(fy_tracer *tracer)
{
    ferry_queue *queue = &tracer->walk.plain;
    if (queue->top != tracer->plain + FY_PLAIN_STEPS)
        return;
    if (tracer->last_full == tracer->body.object &&
        (tracer->team->options.threads > 1 || tracer->watcher)) {
        fy_tracer_give(tracer, tracer->plain);
        queue->top = tracer->plain;
    } else {
        fy_drain_plain(tracer);
    }
    tracer->last_full = tracer->body.object;
}
