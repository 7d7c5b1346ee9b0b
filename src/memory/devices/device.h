/* An open device, and what it owns. */
#ifndef FY_DEVICE_H
#define FY_DEVICE_H

#include "memory/pools/pool.h"
#include "os/error.h"
#include "os/lock.h"

/* A mirror, as far as its device knows: something to list, and to free at close. */
typedef struct fy_owned {
    struct fy_owned *previous, *next;
    void (*release)(struct fy_owned *owned); /* calls fy_device_disown */

    /* Adds to this thread's FERRY_ERROR_DEVICE_LOST, and is true if it found a likely cause. */
    bool (*explain_loss)(const struct fy_owned *owned);
    const char *file;
    int line;
    fy_spinlock in_use; /* by a transfer, or by `explain_loss` for another thread */
    char *_Atomic address;
    _Atomic size_t size;
} fy_owned;

struct ferry_device {
    fy_driver *driver;
    fy_pool *pools[2]; /* by fy_segment_kind */
    struct fy_staging *staging;
    fy_mutex lock; /* guards `owned` */
    fy_owned *owned;
    size_t owned_count, most_owned;
    ferry_device *previous, *next; /* among all that are open, or among porters */
    size_t hires;                  /* of a porter */
};

/* Each takes the driver over, even if it fails. The second lists the device as the program's. */
ferry_device *fy_device_create(fy_driver *driver);
ferry_device *fy_device_open(fy_driver *driver);

/* Undoes the listing. True if no other device is open. */
bool fy_device_unlist(ferry_device *device);

/* `see` must not open or close one. */
void fy_each_open_device(void (*see)(ferry_device *device));

void fy_device_destroy(ferry_device *device);

static inline bool fy_device_is_on(const ferry_device *device, const fy_backend *backend, int index)
{
    return device->driver->backend == backend && device->driver->index == index;
}

/* False, with an error, for NULL. */
static inline bool fy_require_device(const ferry_device *device)
{
    if (!device)
        fy_fail(FERRY_ERROR_ARGUMENT, "the device is NULL");
    return device != NULL;
}

/* For calls that free, which a lost device allows and a capture does not. */
static inline ferry_status fy_require_no_capture(const ferry_device *device)
{
    fy_driver *driver = device->driver;
    return driver->attached && driver->backend->check(driver) == FERRY_ERROR_CAPTURING
               ? FERRY_ERROR_CAPTURING
               : FERRY_OK;
}

/* If `status` is the device's loss, has its mirrors add what they know. Returns `status`. */
ferry_status fy_device_explain(ferry_device *device, ferry_status status);

void fy_device_own(ferry_device *device, fy_owned *owned);
void fy_device_disown(ferry_device *device, fy_owned *owned);

/* A device that is open on this card and not lost, or NULL. One that is not attached comes first.
 */
ferry_device *fy_device_on(const fy_backend *backend, int index);

/* False if it is not open, so any pointer will do. */
__attribute__((cold)) bool fy_device_is_revoked(const ferry_device *asked);

#endif
