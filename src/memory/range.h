/* One side of a copy or a fill, once it has been found and checked. */
#ifndef FY_MEMORY_RANGE_H
#define FY_MEMORY_RANGE_H

#include "memory/device.h"

typedef struct fy_range {
    char *address;
    bool on_device, pinned;
    ferry_device *device; /* whose work it must wait for; NULL for plain host memory */
    fy_segment segment;   /* if on a device */
    size_t offset;

    /* For the program's own allocations, which need a device to be found for them. */
    const fy_backend *backend;
    int index;
    bool owns_device;
} fy_range;

/* `role` is "source" or "destination". */
ferry_status fy_range_find(fy_range *range, const void *address, size_t size, const char *role);

/* Finds a device for the program's own memory: `other`'s, an open one, or one opened for now. */
ferry_status fy_range_attend(fy_range *range, ferry_device *other);

void fy_range_release(fy_range *range);

#endif
