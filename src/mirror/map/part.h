/* A part is a leaf, or some of one where a large array stands apart. It has one alignment, and
 * keeps it by giving room to whole aligned groups of words. That is how all alignment is kept. */
#ifndef FY_PART_H
#define FY_PART_H

#include "mirror/map/fault.h"
#include "mirror/map/map.h"

typedef struct fy_part {
    fy_leaf *leaf;
    uintptr_t host;
    uint16_t first, end; /* words of the leaf */
    uint16_t align;      /* 0 for the leaf's */
    bool begins_array, ends_array;

    /* Measured. */
    bool reaches_start, reaches_end, needs_gap, has_padding;
    uint8_t planes; /* a bit for each that it uses */
    uint32_t cells; /* a bit for each that has room */
    uint16_t words;

    /* Placed. */
    size_t offset, first_cell;
} fy_part;

/* Starts to fetch what measuring will read, or with `all` what filling will. */
void fy_fetch_part(const fy_part *part, bool all);

void fy_measure_part(fy_part *part, const fy_loops *loops);

/* Writes its share of the map's tables, up to the offset `until`, and notes its stretches. */
void fy_fill_part(fy_map *map, const fy_part *part, size_t until, fy_marker *marker,
                  fy_fault *fault);

#endif
