/* From the host to the image. */
#ifndef FY_UPLOAD_H
#define FY_UPLOAD_H

#include "mirror/transfer/image.h"

/* Bytes that go up in place of a packed result's zeros. */
typedef struct fy_carried {
    size_t offset, size;
    char *bytes;
} fy_carried;

typedef enum fy_upload_kind {
    FY_AFTER_WALK, /* the map was made from these very links */
    FY_VALUES,     /* the host may have changed links since */
    FY_RANGE,      /* the same, and every direction moves */
    FY_TO_TWIN     /* a repeat of one of the first two */
} fy_upload_kind;

typedef struct fy_upload {
    fy_upload_kind kind;
    fy_layer *layer;
    fy_window window;
    const fy_carried *carried; /* by offset */
    size_t carried_count;
} fy_upload;

/* Renews the checksums of the chunks that it covers. */
ferry_status fy_upload_window(fy_image *image, const fy_upload *upload, fy_fault *fault);

/* Reports a link in the window that leads to nothing sent. It moves nothing. */
void fy_check_links(const fy_image *image, const fy_map *map, fy_window window, fy_fault *fault);

#endif
