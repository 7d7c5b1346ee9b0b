/* Large arrays. Each run of them that overlap or touch becomes solids, or is packed with the rest.
 */
#ifndef FY_LARGE_H
#define FY_LARGE_H

#include "mirror/map/map.h"

typedef enum fy_fate {
    FY_SOLID,
    FY_APART, /* packed, but it touches nothing, and so can start on FY_LARGE_ALIGN */
    FY_AMONG
} fy_fate;

typedef struct fy_large {
    uintptr_t begin, end;
    size_t align;
    const ferry_site *site;
    fy_paint paint;
    bool is_plain; /* it has no described objects or pointers, and one direction */
    fy_fate fate;
} fy_large;

typedef struct fy_larges {
    fy_large *arrays,
        *runs; /* by address: those of one paint that overlap, joined; all that touch too */
    size_t array_count, run_count;
} fy_larges;

/* Before the survey. `untagged` is the list FY_ALIGNED. */
ferry_status fy_join_larges(fy_larges *larges, fy_marks *marks, fy_notes untagged, int threads);

/* After it. Adds what is no solid to the surveys, and says whether there was any. */
ferry_status fy_settle_larges(fy_larges *larges, fy_marks *marks, fy_notes specials, int threads,
                              bool *covered);

#endif
