/* Marking with no atomic, for the one type that a structure is mostly made of.
 *
 * Objects share cells, so marking a cell takes a locked instruction, which costs more than all the
 * rest of a visit. But no two objects of one type start at the same address. So the first compact
 * type of a walk is recorded by a plain store of one byte, a stamp, at the object's start. A leaf
 * of stamps has a byte for every second granule, which makes it as large as a leaf of cells, and
 * after the walk it becomes one. Objects on odd granules have leaves of their own. */
#ifndef FY_STAMPS_H
#define FY_STAMPS_H

#include "mirror/marks.h"

enum {
    FY_UNSTAMPED,
    FY_STAMP_USUAL, /* it has the size and links of the fy_stamp_pattern */
    FY_STAMP_OTHER  /* it has other links, and is marked in the cells */
};

typedef struct fy_stamp_pattern {
    size_t granules;
    uint64_t slots;
} fy_stamp_pattern;

static inline unsigned fy_stamp_parity(uintptr_t object)
{
    return (unsigned)(object / FY_GRANULE % 2);
}

static inline uint8_t *fy_stamp_in(fy_cell *leaf, uintptr_t object)
{
    return (uint8_t *)leaf + object % FY_LEAF_SPAN / (2 * FY_GRANULE);
}

/* NULL if it has no leaf. */
static inline uint8_t *fy_find_stamp(const fy_table *leaves, uintptr_t object)
{
    fy_region *region = fy_table_region(leaves, object, FY_LAYER_MAIN);
    fy_cell *leaf =
        region
            ? atomic_load_explicit(&region->stamps[fy_stamp_parity(object)][fy_leaf_index(object)],
                                   memory_order_acquire)
            : NULL;
    return leaf ? fy_stamp_in(leaf, object) : NULL;
}

static inline bool fy_is_stamped(const uint8_t *stamp)
{
    return __atomic_load_n(stamp, __ATOMIC_RELAXED) != FY_UNSTAMPED;
}

/* Makes the leaf if it must. */
uint8_t *fy_brush_stamp(fy_brush *brush, uintptr_t object);

/* Turns all stamps into marks in the main layer. */
void fy_develop_stamps(fy_marks *marks, const fy_stamp_pattern *pattern, int threads);

#endif
