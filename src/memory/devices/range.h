/* One side of a copy or a fill, once it has been found and checked. */
#ifndef FY_MEMORY_RANGE_H
#define FY_MEMORY_RANGE_H

#include "memory/devices/device.h"

typedef struct fy_range {
    char *address;
    bool on_device, pinned;
    ferry_device *device; /* whose work it must wait for; NULL for plain host memory */
    fy_segment segment;   /* if on a device */
    size_t offset;

    /* For the program's own allocations, which need a device to be found for them. */
    const fy_backend *backend;
    int index;
    bool has_porter;
} fy_range;

/* `role` is "source" or "destination". */
ferry_status fy_range_find(fy_range *range, const void *address, size_t size, const char *role);

/* Fails if what was taken for plain host memory cannot be read. It costs two system calls. */
ferry_status fy_range_probe(const fy_range *range, size_t size, const char *role);

/* Finds a device for the program's own memory: `other` if it is on that card, or else a porter. */
ferry_status fy_range_attend(fy_range *range, ferry_device *other);

void fy_range_release(fy_range *range);

#endif
