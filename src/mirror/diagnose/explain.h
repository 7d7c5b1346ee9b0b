/* Wording a fault. It runs the descriptions again to find the line, and only on host data that is
 * whole: before a pull has written anything, or after it has taken all back. */
#ifndef FY_EXPLAIN_H
#define FY_EXPLAIN_H

#include "mirror/trace/trace.h"
#include "mirror/transfer/image.h"

/* Sets this thread's error, and returns its status. `image` is NULL if no map could be made. */
ferry_status fy_explain(const fy_fault *fault, const fy_roots *roots, const fy_image *image);

/* Where a byte of the mirror lies. */
typedef struct fy_place {
    const ferry_site *field;  /* the line that names it, if it is in a slot */
    const ferry_site *holder; /* the line that leads to the smallest object around it */
    uintptr_t object;
    const char *type; /* of that object, if it has a description that ran a line */
} fy_place;

fy_place fy_find_place(const fy_image *image, const fy_roots *roots, uintptr_t address,
                       bool into_inputs);

/* "offset 8 of the node at 0x1234, reached by FERRY_ONE(...) ..." */
typedef struct fy_place_name {
    char text[640];
} fy_place_name;

fy_place_name fy_name_place(fy_place place, uintptr_t address, bool is_near);

#endif
