/* A shape is all that the map needs to know of a small object, so that one byte can mark it. */
#ifndef FY_SHAPES_H
#define FY_SHAPES_H

#include "mirror/loops/words.h"
#include "os/lock.h"

#include <ferry.h>

typedef struct fy_shape {
    ferry_describe *describe;
    size_t grown; /* its size if it includes a larger type at its address; else 0, or FY_NO_WORDS */
    uint64_t slots[FERRY_PLANES_ / 2];
} fy_shape;

/* The object's memory is marked some other way. */
#define FY_NO_WORDS (SIZE_MAX - 1)

/* A tag is an index into these, and 0 is no tag. The last few are kept for shapes that only name a
 * type, so that a type with endless shapes cannot leave the others with none. */
enum { FY_TAGS = 256, FY_TAGS_FOR_TYPES = 48, FY_SHAPE_BUCKETS = 1024 };

typedef struct fy_shapes {
    fy_shape by_tag[FY_TAGS];
    _Atomic uint8_t buckets[FY_SHAPE_BUCKETS];
    uint32_t words[FY_TAGS]; /* a bit for each */
    uint16_t aligns[FY_TAGS];

    /* Of all shapes together. */
    uint64_t used[FERRY_PLANES_ / 2];
    size_t most_aligned;

    _Atomic size_t count;
    fy_spinlock lock;
} fy_shapes;

void fy_shapes_init(fy_shapes *shapes);

static inline size_t fy_shape_bucket(const fy_shape *shape)
{
    const uint64_t key =
        (uintptr_t)shape->describe + shape->grown + (shape->slots[0] << 12) + shape->slots[1];
    return (size_t)(key * FY_GOLDEN >> 54);
}

static inline bool fy_same_shape(const fy_shape *a, const fy_shape *b)
{
    return a->describe == b->describe && a->grown == b->grown && a->slots[0] == b->slots[0] &&
           a->slots[1] == b->slots[1];
}

/* The shape's tag, or 0 if it has none yet or is not in its first bucket. */
FY_INLINE uint8_t fy_quick_tag(const fy_shapes *shapes, const fy_shape *shape)
{
    const uint8_t tag =
        atomic_load_explicit(&shapes->buckets[fy_shape_bucket(shape)], memory_order_acquire);
    return FY_RARELY(!fy_same_shape(&shapes->by_tag[tag], shape)) ? 0 : tag;
}

/* The tag for an object that `site` leads to, or 0 if there are none left. */
uint8_t fy_shape_tag(fy_shapes *shapes, fy_shape shape, const ferry_site *site);

static inline uint8_t fy_type_tag(fy_shapes *shapes, const ferry_site *site)
{
    return fy_shape_tag(shapes, (fy_shape){site->describe, .grown = FY_NO_WORDS}, site);
}

/* One plane's bits, of those that ferry_walk and a shape keep two to a word. */
static inline uint64_t fy_plane_of(const uint64_t slots[FERRY_PLANES_ / 2], size_t plane)
{
    return slots[plane / 2] >> plane % 2 * FERRY_INLINE_WORDS_ & UINT32_MAX;
}

#endif
