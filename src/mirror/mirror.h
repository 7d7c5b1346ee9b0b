/* A mirror: a layout, and the device memory that holds its image. */
#ifndef FY_MIRROR_H
#define FY_MIRROR_H

#include "memory/copies/staging.h"
#include "memory/devices/device.h"
#include "mirror/links.h"

struct ferry_mirror {
    fy_owned owned; /* first, so that the device's record leads here */
    ferry_device *device;
    fy_roots roots;
    int threads;
    const fy_kernels *kernels;
    fy_layout layout;
    size_t walk_bytes;
    fy_record *block; /* or NULL */
    char *image;      /* within the block, aligned as the layout needs */
    bool laid_out;    /* the layout is whole, and was once sent */
    bool current;     /* and the last push succeeded */
};

/* A transfer to or from the image, still without its pieces. */
static inline fy_transfer fy_image_transfer(const ferry_mirror *mirror, bool upload, void *context)
{
    const fy_segment *segment = mirror->block->slab->segment;
    return (fy_transfer){.upload = upload,
                         .threads = mirror->threads,
                         .segment = segment,
                         .offset = (size_t)(mirror->image - segment->address),
                         .context = context};
}

static inline bool fy_is_worth_streaming(const ferry_mirror *mirror, size_t upload_size)
{
    return upload_size >= mirror->device->driver->backend->worth_streaming;
}

/* Fails unless the mirror is there and its last push succeeded. */
ferry_status fy_require_current(const ferry_mirror *mirror);

/* sweep.c: the whole image, each way. `walked` says that the layout was made just now. */
ferry_status fy_upload_image(ferry_mirror *mirror, bool walked);
ferry_status fy_download_image(ferry_mirror *mirror);

/* guard.c: fails if parts [first, end) have memory that has been unmapped, so cannot be read. */
ferry_status fy_require_mapped(const ferry_mirror *mirror, size_t first, size_t end);

/* Fails if the host's links within `window`, which those parts cover, are not those last sent or
 * pulled. */
ferry_status fy_require_same_links(const ferry_mirror *mirror, size_t first, size_t end,
                                   const fy_window *window);

/* Fails if there are strays, naming the first. */
ferry_status fy_require_no_strays(const ferry_mirror *mirror, const fy_strays *strays, bool upload);

/* outside.c: lets kernels reach the blocks that FERRY_SET and FERRY_KEEP slots within `window`
 * point to, or fails naming the first that they cannot. */
ferry_status fy_share_outside_blocks(const ferry_mirror *mirror, const fy_window *window);

/* audit.c: a walk that tests each pointer first, and a search for words that look like one. */
ferry_status fy_audit_walk(fy_marks *marks, const fy_roots *roots);
ferry_status fy_audit_words(const fy_layout *layout, const fy_roots *roots);

#endif
