/* A mirror: the roots that it was sent from, and their image on the device. */
#ifndef FY_MIRROR_H
#define FY_MIRROR_H

#include "mirror/constants.h"

struct ferry_mirror {
    fy_owned owned; /* first, so that the device's record leads here */
    fy_roots roots;
    fy_image image;
    fy_targets constants;         /* where the constant blocks led at the last push */
    fy_constant_lines *lines;     /* NULL until it has met one */
    struct fy_promises *promises; /* under FERRY_AUDIT */
    size_t walk_bytes;
    bool tracks_changes;
    bool is_mapped;          /* the maps are those of the last push */
    bool is_current;         /* and the last push succeeded */
    bool may_hold_unlinked;  /* objects, since a pull brought changes that it did not look into */
    bool must_check_results; /* for the same reason, before a pull writes them again */
};

/* Each fails unless the mirror is there, and as its name says. */
ferry_status fy_require_mirror(const ferry_mirror *mirror);
ferry_status fy_require_mapped(const ferry_mirror *mirror);
ferry_status fy_require_current(const ferry_mirror *mirror);

/* These bracket each transfer. The second adds what it can to a kernel's fault, and returns
 * `status`. */
void fy_begin_transfer(ferry_mirror *mirror);
ferry_status fy_end_transfer(ferry_mirror *mirror, ferry_status status);

/* After a transfer that may have changed constants or inputs. */
ferry_status fy_renew_promises(ferry_mirror *mirror, bool audits);

/* Frees the block and the layers, but for those that `spared` has too. It may be NULL. */
void fy_image_free(fy_image *image, const fy_image *spared);

/* The link that a kernel follows to the first root. */
static inline uintptr_t fy_root_link(const ferry_mirror *mirror)
{
    return fy_link_for(&mirror->image, (uintptr_t)mirror->roots.address);
}

#endif
