/* What a trace's constant blocks named. A push compares it with the last, and follows only the
 * lines that differ. */
#ifndef FY_CONSTANTS_H
#define FY_CONSTANTS_H

#include "mirror/trace/trace.h"
#include "mirror/transfer/image.h"

/* The lines of constant blocks that a mirror has met, numbered in that order. Any further ones
 * share the last number. A line that serves several fields of an object, as C++'s do, counts once
 * for each. Lines whose data is shared form a group, and each group is one layer. */
typedef struct fy_constant_lines {
    const ferry_site *sites[FY_MOST_CONSTANT_LAYERS];
    size_t fields[FY_MOST_CONSTANT_LAYERS];      /* the offset of the field's end, or 0 */
    fy_line_set groups[FY_MOST_CONSTANT_LAYERS]; /* that each line is in */
    size_t count;
    /* Groups that overlap the rest or point into it have no layer, and go up with it as inputs. */
    fy_line_set entangled;
} fy_constant_lines;

#define FY_ALL_LINES ((fy_line_set)UINT16_MAX)

typedef struct fy_target {
    fy_note note; /* with its count */
    fy_line_set line;
} fy_target;

typedef struct fy_targets {
    fy_target *items; /* by address */
    size_t count;
} fy_targets;

typedef struct fy_constants {
    fy_constant_lines lines;
    fy_line_set present; /* the lines that have targets */
    fy_targets targets;
    fy_notes links; /* outside the objects that have the blocks, as in a loop over an array */
} fy_constants;

/* Takes them from the marks of fy_trace, and adds to those the links that lie in no constant. The
 * caller has set `lines`. */
ferry_status fy_list_constants(fy_constants *constants, fy_marks *marks);

/* The lines whose targets or counts are not those of `before`. */
fy_line_set fy_changed_lines(fy_targets now, fy_targets before);

/* All the lines that are in a group with any of these, and making one group of them. */
fy_line_set fy_groups_of(const fy_constant_lines *lines, fy_line_set some);
void fy_join_lines(fy_constant_lines *lines, fy_line_set joined);

/* Marks the other links of these lines, and all that the lines reach. */
ferry_status fy_mark_constants(fy_marks *marks, const fy_roots *roots,
                               const fy_constants *constants, fy_line_set lines, fy_paint paint,
                               fy_trace_options options);

#endif
