/* The first two phases together: from a mirror's roots to the maps of its next image. */
#ifndef FY_WALK_H
#define FY_WALK_H

#include "mirror/mirror.h"

typedef struct fy_walk {
    fy_image image;       /* with no block. Its constants are the mirror's own if they can stay */
    fy_targets constants; /* in the image's tables */
    fy_constant_lines lines;
    size_t bytes; /* that it used and gave back */
} fy_walk;

/* After a failure there is nothing to free. */
ferry_status fy_walk_mirror(fy_walk *walk, const ferry_mirror *mirror, bool audits);

/* Under FERRY_AUDIT, fails if a side has changed what the directions say that it would not. */
ferry_status fy_check_promises(ferry_mirror *mirror);

#endif
