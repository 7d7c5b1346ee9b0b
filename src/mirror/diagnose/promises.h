/* FERRY_AUDIT=1: whether each side left alone what the directions say that it would. */
#ifndef FY_PROMISES_H
#define FY_PROMISES_H

#include "mirror/trace/trace.h"
#include "mirror/transfer/image.h"

typedef struct fy_promises fy_promises;

/* Just after a transfer: remembers the constants and inputs as each side has them. */
ferry_status fy_promises_make(fy_promises **promises, fy_image *image);

/* Fails if a kernel has changed a constant or an input; or the host a constant whose lines are
 * all `staying`. */
ferry_status fy_promises_check(const fy_promises *promises, fy_image *image, const fy_roots *roots,
                               fy_line_set staying);

#endif
