/* A kernel can unlink a result by changing only a count or a tag. No checksum would show that the
 * host has then freed it, so it must leave the mirror before a pull writes it again. */
#ifndef FY_RESULTS_H
#define FY_RESULTS_H

#include "mirror/mirror.h"

/* Does nothing unless `must_check_results` is set. */
ferry_status fy_drop_unlinked_results(ferry_mirror *mirror);

#endif
