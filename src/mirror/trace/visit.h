/* Visiting one step. The commonest kind, a small object, is inline. */
#ifndef FY_VISIT_H
#define FY_VISIT_H

#include "mirror/trace/tracer.h"

#define FY_SMALL_SIZE (FERRY_INLINE_WORDS_ * FY_WORD)

/* Any step at all. */
void fy_visit_any(fy_tracer *tracer, ferry_step step);

/* Marks the object whose description has just run, however it lies. `tag` is NULL if it has been
 * claimed another way. */
void fy_finish_object(fy_tracer *tracer, fy_leaf *leaf, uint8_t *tag);

/* The same for one that fy_visit_small ran, if its shape is not a recent one or it leaves its leaf.
 */
void fy_finish_small(fy_tracer *tracer, fy_leaf *leaf, uint8_t *tag);

FY_INLINE void fy_run_body(fy_tracer *tracer, const ferry_site *site, uintptr_t object)
{
    tracer->body.object = object;
    tracer->body.site = site;
    site->describe(&tracer->walk, (void *)object);
}

FY_INLINE fy_recent_shape *fy_recent_shape_for(fy_tracer *tracer)
{
    const size_t key =
        (size_t)((uintptr_t)tracer->body.site / 64 + tracer->body.grown + tracer->walk.slots[0]);
    return &tracer->shapes[key % FY_RECENT_SHAPES];
}

FY_INLINE void fy_end_body(fy_tracer *tracer)
{
    tracer->walk.slots[0] = tracer->walk.slots[1] = 0;
    tracer->body.grown = 0;
}

FY_INLINE bool fy_is_small(const ferry_site *site, uintptr_t object)
{
    return (site->size | object) % FY_WORD == 0 && site->size - 1 < FY_SMALL_SIZE;
}

/* For a small, two-way object at a word of the leaf. The tag is set after the description has run,
 * when the shape is known. Two threads may thus both run it, which does no harm. False if the
 * address has another type's tag. */
FY_INLINE bool fy_visit_small(fy_tracer *tracer, const fy_shapes *shapes, fy_leaf *leaf,
                              size_t word, const ferry_site *site, uintptr_t object)
{
    uint8_t *tag = &leaf->tags[word];
    const uint8_t found = __atomic_load_n(tag, __ATOMIC_ACQUIRE);
    if (found)
        return shapes->by_tag[found].describe == site->describe;

    fy_run_body(tracer, site, object);
    const fy_recent_shape *recent = fy_recent_shape_for(tracer);
    if (FY_RARELY(recent->site != tracer->body.site || recent->slots[0] != tracer->walk.slots[0] ||
                  recent->slots[1] != tracer->walk.slots[1] ||
                  recent->grown != tracer->body.grown || word > recent->last_word ||
                  !fy_set_tag(&tracer->marker.writer, &leaf->lock, tag, recent->tag)))
        fy_finish_small(tracer, leaf, tag);
    fy_end_body(tracer);
    return true;
}

#endif
