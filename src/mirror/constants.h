/* What a trace's constant blocks named. A push compares it with the last, and follows it only if it
 * differs. */
#ifndef FY_CONSTANTS_H
#define FY_CONSTANTS_H

#include "mirror/trace/trace.h"

typedef struct fy_constants {
    fy_notes targets; /* with their counts */
    fy_notes links;   /* outside the objects that have the blocks, as in a loop over an array */
} fy_constants;

/* Takes them from the marks of fy_trace, and adds to those the links that lie in no constant. */
ferry_status fy_list_constants(fy_constants *constants, fy_marks *marks);

/* Marks the other links, and all that the constants reach. */
ferry_status fy_mark_constants(fy_marks *marks, const fy_roots *roots, fy_constants constants,
                               fy_paint paint, fy_trace_options options);

#endif
