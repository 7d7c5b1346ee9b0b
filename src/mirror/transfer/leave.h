/* Objects that kernels have unlinked leave the mirror. They keep their room, and become padding. */
#ifndef FY_LEAVE_H
#define FY_LEAVE_H

#include "mirror/transfer/retrace.h"

/* From what a retrace reached, a bitmap like its own of the words that leave; or NULL if none does.
 * An array stays whole if anything still points into it. */
ferry_status fy_find_leaving(fy_retrace *retrace, uint64_t **leaving);

/* Changes the map, and not the checksums. It has all the memory that it needs. */
void fy_let_leave(fy_map *map, const uint64_t *leaving);

/* A kernel can unlink an object by changing only a count or a tag, which a pull of a large mirror
 * does not look into. That comes to light when the host frees the object. The host's own values
 * then say what is still reached, and a rule says when they can be believed. */
typedef enum fy_leaving_rule {
    FY_IF_ALL_ELSE_IS_UNCHANGED,
    FY_IF_REUSED, /* the host has written to what it no longer reaches */
    FY_ALWAYS     /* the checksums are about to be made anew */
} fy_leaving_rule;

/* `why` is the fault that the caller has met, if any. */
ferry_status fy_let_leave_late(fy_image *image, const fy_roots *roots, fy_leaving_rule rule,
                               fy_fault_kind why, bool *any_left);

/* fy_probe, for a range. Its neighbours are read too, so those that are freed and unlinked leave.
 */
ferry_status fy_probe_range(fy_image *image, const fy_roots *roots, const fy_map *map,
                            fy_window window, unsigned moves, fy_fault *fault);

/* A slot past a count may still hold its link to an object that has left. If that is all that an
 * upload has found, and no line names such a slot in the window, this clears the fault. */
ferry_status fy_pardon_stale_links(const fy_image *image, const fy_roots *roots, fy_window window,
                                   fy_fault *fault);

#endif
