/* Putting the special slots into a map. */
#ifndef FY_SPECIALS_H
#define FY_SPECIALS_H

#include "mirror/map/fault.h"
#include "mirror/map/map.h"

/* Makes one record of each slot's notes, and reports those that disagree. */
ferry_status fy_list_specials(fy_map *map, fy_notes notes, fy_fault *fault);

/* Gives each slot of this kind its memory, from `offset` on, and returns where that ends. */
size_t fy_place_owned(fy_map *map, ferry_site_kind kind, size_t offset);

/* Once the packed words have their places. */
void fy_locate_specials(fy_map *map, int threads, fy_fault *fault);

#endif
