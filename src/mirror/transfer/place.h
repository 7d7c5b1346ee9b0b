/* Giving a newly mapped image its device memory, and filling that. */
#ifndef FY_PLACE_H
#define FY_PLACE_H

#include "mirror/transfer/image.h"

/* Makes `next`, which has only maps so far, the successor of `old`, and uploads it. The two may
 * share their constants, which are then not read from the host again.
 *
 * `old` is whole for as long as it has its block. Once `next` has one, a failure leaves what was to
 * be kept in its `unrestored`. */
ferry_status fy_succeed(fy_image *next, fy_image *old, fy_origin origin, bool tracks_changes,
                        fy_fault *fault);

/* Uploads the values again, by the same map. */
ferry_status fy_upload_values(fy_image *image, fy_fault *fault);

/* What the block holds: the image, and its twin. */
size_t fy_image_size(const fy_image *image);

#endif
