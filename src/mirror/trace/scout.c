#include "mirror/trace/scout.h"

#include "mirror/trace/visit.h"

enum {
    STRETCH = 64, /* nodes between starting points; no tree's branch is as long */
    LOOK_AHEAD = 6,
    LINE = 64
};

/* The next object by the same line, or 0. */
static uintptr_t next_of(fy_tracer *tracer, const ferry_site *site, uintptr_t object)
{
    if (!fy_find_region(tracer->marker.marks, object) &&
        !fy_region_for(&tracer->marker, site, object))
        return 0;
    fy_run_body(tracer, site, object);
    fy_end_body(tracer);
    fy_tracer_set_block(tracer, tracer->team->block);
    const ferry_step *next = tracer->head;
    while (next != tracer->walk.objects.top && next->site != site)
        next++;
    const uintptr_t target = next != tracer->walk.objects.top ? (uintptr_t)next->target : 0;
    tracer->head = tracer->walk.objects.top = tracer->queue;
    tracer->walk.plain.top = tracer->plain;
    return target;
}

static bool was_visited(const fy_tracer *tracer, uintptr_t object)
{
    const fy_leaf *leaf = fy_find_leaf(tracer->marker.marks, object);
    return leaf && __atomic_load_n(&leaf->tags[object % FY_LEAF_SPAN / FY_WORD], __ATOMIC_RELAXED);
}

bool fy_scout(fy_tracer *tracer, ferry_step step)
{
    fy_exchange *exchange = &tracer->team->exchange;
    const size_t enough = 4 * (size_t)tracer->team->options.threads;
    uintptr_t at = (uintptr_t)step.target;
    uintptr_t stride = 0;
    size_t stretches = 0;
    if (step.count != FERRY_ONE_SMALL_)
        return false;
    for (; !was_visited(tracer, at) && exchange->packets < enough; stretches++) {
        const uintptr_t first = at;
        for (size_t i = 0; i < STRETCH; i++) {
            /* Objects that were allocated in turn lie about evenly apart. */
            for (size_t line = 0; stride && line < 4; line++)
                __builtin_prefetch((const void *)(at + LOOK_AHEAD * stride + line * LINE - LINE));
            if (!(at = next_of(tracer, step.site, at)) || fy_tracer_has_failed(tracer))
                return stretches > 0;
        }
        stride = (uintptr_t)((intptr_t)(at - first) / STRETCH);
        step.target = (const void *)at;
        fy_exchange_give(exchange, &tracer->stack, &tracer->marker, &step, 1);
    }
    return stretches > 0;
}
