/* In a debug build, these assert all that the phases promise. Otherwise they do nothing. */
#ifndef FY_CHECK_H
#define FY_CHECK_H

#include "mirror/map/map.h"

#ifdef NDEBUG
#define fy_check_marks(marks, leaves, count) ((void)0)
#define fy_check_map(map) ((void)0)
#else
void fy_check_marks(const fy_marks *marks, const fy_listed_leaf *leaves, size_t count);
void fy_check_map(const fy_map *map);
#endif

#endif
