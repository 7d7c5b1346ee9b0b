/* Objects that kernels have unlinked leave the mirror. They keep their room, and become padding. */
#ifndef FY_LEAVE_H
#define FY_LEAVE_H

#include "mirror/transfer/retrace.h"

/* From what a retrace reached, a bitmap like its own of the words that leave; or NULL if none does.
 * An array stays whole if anything still points into it. */
ferry_status fy_find_leaving(fy_retrace *retrace, uint64_t **leaving);

/* Changes the map, and not the checksums. It has all the memory that it needs. */
void fy_let_leave(fy_map *map, const uint64_t *leaving);

/* A kernel can unlink an object by changing only a count or a tag, which no pull looks into. That
 * comes to light when the host frees the object. So if such objects account for all that the host
 * has changed, this lets them leave, and says so. */
ferry_status fy_let_leave_late(fy_image *image, const fy_roots *roots, bool *any_left);

#endif
