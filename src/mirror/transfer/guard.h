/* Whether the host is as the last transfer left it, and can still be read. */
#ifndef FY_GUARD_H
#define FY_GUARD_H

#include "mirror/transfer/chunk.h"

/* Reports bytes that move in these ways, in the chunks that a window reaches, whose pages cannot be
 * read. Those of large results are not tested: the links to them are guarded. */
ferry_status fy_probe(const fy_map *map, fy_window window, unsigned moves, fy_fault *fault);

/* What is known of a chunk whose checksum is off. A checksum cannot say which words changed, but it
 * can confirm a guess at what they were, and in each lane it can work out one word. */
typedef struct fy_evidence {
    const fy_chunk *host;    /* its checked bytes, gathered */
    const uintptr_t *device; /* or NULL. The host loses nothing where the two agree */
    const uintptr_t *before; /* the best guess at the image after the last transfer, or NULL */
    const uint8_t *free;     /* a mask of the bytes that are allowed to have changed, or NULL */
} fy_evidence;

/* Brings the checksum up to date as far as the changes are harmless, and returns what is left:
 * FY_HOST_RELINKED, FY_HOST_EDITED or no fault. */
fy_fault fy_reconcile(const fy_image *image, fy_evidence evidence, fy_checksum *checksum);

/* The same, with evidence from the device if it takes that. */
ferry_status fy_reconcile_with_device(fy_image *image, const fy_chunk *host, const uint8_t *free,
                                      fy_checksum *checksum, fy_fault *left);

/* Lets the host's bytes within a window count as moved, in the chunks that it covers only in part.
 * With `guard_links`, it reports a changed link there instead. */
ferry_status fy_forgive_edges(fy_image *image, fy_window window, bool guard_links, fy_fault *fault);

#endif
