/* Gives each group of constant lines a layer of its own, so that one can be replaced while the
 * others stay where they are. */
#ifndef FY_LAYERS_H
#define FY_LAYERS_H

#include "mirror/constants.h"
#include "mirror/map/build.h"

/* One walk's means and findings. */
typedef struct fy_mapping {
    const fy_roots *roots;
    fy_image *image;
    const fy_image *old;
    fy_constants constants;
    fy_trace_options trace;
    fy_build_options build;
    fy_fault fault;
    size_t bytes; /* that it used and gave back */
} fy_mapping;

/* Takes over the old layers that have no changed line, and maps the other groups. The first two of
 * these report FY_ENTANGLED once they have added to the entangled lines. */
ferry_status fy_map_constants(fy_mapping *job, fy_line_set changed);

/* Once the rest is mapped too, finds the layers that cannot be kept apart from it. */
void fy_compare_with_rest(fy_mapping *job);

/* After an upload's FY_ENTANGLED, joins or entangles the layers that the slot ties together. */
void fy_untangle_slot(fy_constant_lines *lines, const fy_image *image, uintptr_t slot);

#endif
