/* Whether two maps can serve one image. */
#ifndef FY_OVERLAP_H
#define FY_OVERLAP_H

#include "mirror/map/map.h"

/* True if both send some byte. Where `map` only has padding over the other's bytes, it stops the
 * quick lookup from finding that. */
bool fy_maps_overlap(fy_map *map, const fy_map *other, int threads);

#endif
