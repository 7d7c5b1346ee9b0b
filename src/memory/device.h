/* An open device, and what it owns. */
#ifndef FY_DEVICE_H
#define FY_DEVICE_H

#include "backend/backend.h"
#include "os/lock.h"

/* Something that a device frees at close if its maker did not. */
typedef struct fy_owned {
    struct fy_owned *previous, *next;
    void (*release)(struct fy_owned *owned); /* calls fy_device_disown */
    const char *what;                        /* "mirror" */
    const char *file;
    int line;
    _Atomic size_t size;
} fy_owned;

struct ferry_device {
    fy_driver *driver;
    struct fy_pool *pool;
    struct fy_staging *staging;
    fy_mutex lock; /* guards `owned` */
    fy_owned *owned;
};

void fy_device_own(ferry_device *device, fy_owned *owned);
void fy_device_disown(ferry_device *device, fy_owned *owned);

#endif
