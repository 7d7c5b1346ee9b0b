/* After a kernel's fault: whether a forgotten pointer may have been the cause. */
#ifndef FY_LOSS_H
#define FY_LOSS_H

#include "mirror/trace/trace.h"
#include "mirror/transfer/image.h"

/* Adds to this thread's error what the mirror holds. True if that is an undescribed host address.
 */
bool fy_explain_loss(const fy_image *image, const fy_roots *roots, const char *file, int line);

#endif
