/* The second phase: from marks to a map. */
#ifndef FY_BUILD_H
#define FY_BUILD_H

#include "mirror/map/fault.h"
#include "mirror/map/map.h"

typedef struct fy_build_options {
    const fy_loops *loops;
    size_t origin; /* the first offset that it may use */
    int threads;
    bool with_cursors; /* another map's cursors may point into this one */
} fy_build_options;

/* Uses the marks up. It succeeds even if it reports a fault, and then the map is only fit to free.
 */
ferry_status fy_build_map(fy_map *map, fy_marks *marks, fy_build_options options, fy_fault *fault);

#endif
