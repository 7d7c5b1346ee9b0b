#include "mirror/trace/shapes.h"

_Static_assert(FY_SHAPE_BUCKETS == 1 << (64 - 54), "fy_shape_bucket keeps ten bits");

void fy_shapes_init(fy_shapes *shapes)
{
    memset((void *)shapes->buckets, 0, sizeof shapes->buckets);
    shapes->by_tag[0] = (fy_shape){0};
    shapes->words[0] = 0;
    shapes->aligns[0] = 0;
    shapes->most_aligned = 0;
    shapes->used[0] = shapes->used[1] = 0;
    atomic_init(&shapes->count, 1);
    atomic_init(&shapes->lock, false);
}

/* The shape's bucket, or the empty one that it would take. */
static _Atomic uint8_t *find_bucket(fy_shapes *shapes, const fy_shape *shape, uint8_t *tag)
{
    for (size_t at = fy_shape_bucket(shape);; at = (at + 1) % FY_SHAPE_BUCKETS) {
        *tag = atomic_load_explicit(&shapes->buckets[at], memory_order_acquire);
        if (!*tag || fy_same_shape(&shapes->by_tag[*tag], shape))
            return &shapes->buckets[at];
    }
}

uint8_t fy_shape_tag(fy_shapes *shapes, fy_shape shape, const ferry_site *site)
{
    const bool only_type = shape.grown == FY_NO_WORDS && !shape.slots[0] && !shape.slots[1];
    const size_t most = FY_TAGS - (only_type ? 0 : FY_TAGS_FOR_TYPES);
    uint8_t tag = 0;
    find_bucket(shapes, &shape, &tag);
    if (tag || shapes->count >= most)
        return tag;

    fy_spin_lock(&shapes->lock);
    _Atomic uint8_t *bucket = find_bucket(shapes, &shape, &tag);
    if (!tag && shapes->count < most) {
        tag = (uint8_t)shapes->count++;
        shapes->by_tag[tag] = shape;
        shapes->words[tag] = shape.grown == FY_NO_WORDS
                                 ? 0
                                 : (uint32_t)fy_low_bits(fy_max(shape.grown, site->size) / FY_WORD);
        shapes->aligns[tag] = (uint16_t)site->align;
        shapes->most_aligned = fy_max(shapes->most_aligned, site->align);
        shapes->used[0] |= shape.slots[0];
        shapes->used[1] |= shape.slots[1];
        atomic_store_explicit(bucket, tag, memory_order_release);
    }
    fy_spin_unlock(&shapes->lock);
    return tag;
}
