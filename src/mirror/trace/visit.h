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

/* The same for one that fy_visit_small ran, and whose shape is not a recent one. */
void fy_finish_small(fy_tracer *tracer, fy_leaf *leaf, uint8_t *tag);

/* One that leaves its leaf, or whose `size` is at least FY_LARGE_SIZE. */
void fy_visit_long_string(fy_tracer *tracer, const ferry_site *site, uintptr_t begin, size_t size);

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

/* An object that begins below this word ends within its leaf. */
enum { FY_INNER_WORDS = FY_LEAF_WORDS - FERRY_INLINE_WORDS_ };

/* For a small, two-way object at one of those words. The tag is set after the description has run,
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
                  recent->grown != tracer->body.grown ||
                  !fy_set_tag(&tracer->tagger, tag, recent->tag)))
        fy_finish_small(tracer, leaf, tag);
    fy_end_body(tracer);
    return true;
}

/* A string, or a plain array, that begins in the leaf. */
FY_INLINE void fy_visit_plain(fy_tracer *tracer, fy_leaf *leaf, ferry_step step)
{
    const ferry_site *site = step.site;
    const uintptr_t target = (uintptr_t)step.target;
    const size_t begin = target % FY_LEAF_SPAN;
    size_t size = 0;
    if (site->kind == FERRY_SITE_STRING) {
        size = strnlen(step.target, FY_LARGE_SIZE - 1) + 1;
        if (FY_RARELY(size == FY_LARGE_SIZE || begin + size > FY_LEAF_SPAN)) {
            fy_visit_long_string(tracer, site, target, size);
            return;
        }
    } else {
        size = (size_t)step.count * site->size;
        if (FY_RARELY(size >= FY_LARGE_SIZE || begin + size > FY_LEAF_SPAN)) {
            fy_visit_any(tracer, step);
            return;
        }
        const size_t known = atomic_load_explicit(&leaf->align, memory_order_relaxed);
        if (FY_RARELY(known < 16 || known < site->align || site->kind != FERRY_SITE_ARRAY))
            fy_raise_align(leaf, fy_alignment_to_keep(site, target, size));
    }
    fy_paint_array(&tracer->marker, leaf, tracer->paint, begin, begin + size, false);
}

/* The index of a word that lies `offset` into a leaf; or for any other offset, a large number. */
FY_INLINE size_t fy_word_at(uintptr_t offset)
{
    return offset / FY_WORD | offset << (8 * FY_WORD - fy_lowest(FY_WORD));
}

#endif
