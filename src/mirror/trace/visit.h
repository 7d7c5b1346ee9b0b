/* Visiting one step. The common kinds are inline: a small object, a short array and a string. */
#ifndef FY_VISIT_H
#define FY_VISIT_H

#include "mirror/trace/tracer.h"

#define FY_SMALL_SIZE (FERRY_INLINE_WORDS_ * FY_WORD)

/* Any step at all. */
void fy_visit_any(fy_tracer *tracer, ferry_step step);

/* Marks the object whose description has just run, however it lies. `tag` is NULL if it has been
 * claimed another way. */
void fy_finish_object(fy_tracer *tracer, fy_leaf *leaf, uint8_t *tag);

void fy_visit_long_string(fy_tracer *tracer, const ferry_site *site, uintptr_t begin);

FY_INLINE void fy_run_body(fy_tracer *tracer, const ferry_site *site, uintptr_t object)
{
    tracer->body = (fy_body){object, site->size, site};
    tracer->walk.slots[0] = tracer->walk.slots[1] = 0;
    site->describe(&tracer->walk, (void *)object);
    if (FY_RARELY(tracer->block != tracer->team->block)) /* it returned from within a block */
        fy_tracer_set_block(tracer, tracer->team->block);
}

FY_INLINE bool fy_is_small(const ferry_site *site, uintptr_t object)
{
    return (site->size | object) % FY_WORD == 0 && site->size - 1 < FY_SMALL_SIZE;
}

/* The tag is set after the description has run, when the shape is known. Two threads may thus both
 * run it, which does no harm. False if the address has another type's tag. */
FY_INLINE bool fy_visit_small(fy_tracer *tracer, fy_leaf *leaf, const ferry_site *site,
                              uintptr_t object)
{
    fy_shapes *shapes = &tracer->marker.marks->shapes;
    const size_t word = object % FY_LEAF_SPAN / FY_WORD;
    uint8_t *tag = &leaf->tags[word];
    const uint8_t found = __atomic_load_n(tag, __ATOMIC_ACQUIRE);
    if (found)
        return shapes->by_tag[found].describe == site->describe;

    fy_run_body(tracer, site, object);
    const fy_shape shape = {site->describe,
                            tracer->body.size / FY_WORD,
                            {tracer->walk.slots[0], tracer->walk.slots[1]}};
    const uint8_t own = fy_shape_tag(shapes, shape, site->align);
    if (FY_RARELY(site->align > FY_WORD))
        fy_raise_align(leaf, site->align);
    if (FY_RARELY(word + shape.words > FY_LEAF_WORDS || !own || !fy_set_tag(tracer, tag, own)))
        fy_finish_object(tracer, leaf, tag);
    return true;
}

/* `leaf` has the step's target. */
FY_INLINE void fy_visit(fy_tracer *tracer, fy_leaf *leaf, ferry_step step)
{
    const ferry_site *site = step.site;
    const uintptr_t target = (uintptr_t)step.target;
    const size_t begin = target % FY_LEAF_SPAN;
    if (site->kind == FERRY_SITE_ONE) {
        if (tracer->is_plain && fy_is_small(site, target) &&
            fy_visit_small(tracer, leaf, site, target))
            return;
    } else if (site->kind == FERRY_SITE_STRING) {
        const size_t size = strnlen(step.target, FY_LARGE_SIZE - 1) + 1;
        if (FY_RARELY(size == FY_LARGE_SIZE))
            fy_visit_long_string(tracer, site, target);
        else if (FY_RARELY(begin + size > FY_LEAF_SPAN))
            fy_paint_bytes(&tracer->marker, site, tracer->team->paint, target, size, 1);
        else
            fy_paint_leaf(&tracer->marker, leaf, tracer->team->paint, begin, begin + size);
        return;
    } else if (!site->describe) {
        const size_t size = (size_t)step.count * site->size;
        if (size < FY_LARGE_SIZE && begin + size <= FY_LEAF_SPAN) {
            fy_raise_align(leaf, fy_alignment_to_keep(site, target, size));
            fy_paint_leaf(&tracer->marker, leaf, tracer->team->paint, begin, begin + size);
            return;
        }
    }
    fy_visit_any(tracer, step);
}

#endif
