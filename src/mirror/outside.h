/* Slots that lead out of the mirror, to another of ferry's blocks. */
#ifndef FY_OUTSIDE_H
#define FY_OUTSIDE_H

#include "mirror/transfer/image.h"

/* Lets kernels reach the blocks that FERRY_SET and FERRY_KEEP slots within a window point to, or
 * fails naming the first that they cannot. */
ferry_status fy_share_outside_blocks(const fy_image *image, const fy_map *map, fy_window window);

#endif
