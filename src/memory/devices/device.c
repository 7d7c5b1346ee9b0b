#include "memory/devices/device.h"

#include "memory/arena.h"
#include "memory/copies/staging.h"
#include "os/list.h"
#include "os/thread.h"

#include <stdlib.h>

/* A change to the list takes both locks, in this order. Only the first is held across driver calls.
 */
static fy_mutex open_lock = FY_MUTEX_INIT;
static fy_mutex list_lock = FY_MUTEX_INIT;
static ferry_device *open_devices;

/* A forked child may go on using devices in host memory, so it must not get one in the middle of a
 * change. Other devices do not survive a fork, and their drivers may fork while we wait for them.
 */
static void hold_for_fork(void)
{
    fy_mutex_lock(&list_lock);
    for (ferry_device *device = open_devices; device; device = device->next)
        if (device->driver->host_addressable) {
            fy_mutex_lock(&device->lock);
            fy_pool_hold(device->pools[FY_SEGMENT_DEVICE]);
            fy_pool_hold(device->pools[FY_SEGMENT_PINNED]);
        }
}

static void let_go_after_fork(void)
{
    for (ferry_device *device = open_devices; device; device = device->next)
        if (device->driver->host_addressable) {
            fy_pool_let_go(device->pools[FY_SEGMENT_PINNED]);
            fy_pool_let_go(device->pools[FY_SEGMENT_DEVICE]);
            fy_mutex_unlock(&device->lock);
        }
    fy_mutex_unlock(&list_lock);
}

static void forget_other_threads(void)
{
    for (ferry_device *device = open_devices; device; device = device->next)
        fy_staging_forget_transfers(device->staging);
    fy_mutex_init(&open_lock);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    fy_around_fork(hold_for_fork, let_go_after_fork);
    fy_in_forked_child(forget_other_threads);
}

static ferry_status trim(ferry_device *device, fy_segment_kind kind)
{
    if (kind == FY_SEGMENT_PINNED)
        fy_staging_trim(device->staging);
    FY_TRY(fy_pool_trim(device->pools[kind]));
    /* A back end that polls may have put its frees off. */
    return device->driver->backend->fence_poll ? fy_driver_wait(device->driver) : FERRY_OK;
}

/* Has every device on this one's card give back its cache of one kind, except those that another
 * thread may have to itself. */
static void trim_card(const ferry_device *device, fy_segment_kind kind)
{
    fy_mutex_lock(&open_lock);
    for (ferry_device *other = open_devices; other; other = other->next)
        if (fy_device_is_on(other, device->driver->backend, device->driver->index) &&
            (other == device || !other->driver->one_thread))
            (void)trim(other, kind);
    fy_mutex_unlock(&open_lock);
}

void fy_device_destroy(ferry_device *device)
{
    fy_staging_destroy(device->staging);
    fy_pool_destroy(device->pools[FY_SEGMENT_DEVICE]);
    fy_pool_destroy(device->pools[FY_SEGMENT_PINNED]);
    device->driver->backend->close(device->driver);
    free(device);
}

ferry_device *fy_device_create(fy_driver *driver)
{
    ferry_device *device = calloc(1, sizeof *device);
    if (!device) {
        driver->backend->close(driver);
        fy_fail_memory(sizeof *device, "a device's record");
        return NULL;
    }
    device->driver = driver;
    fy_mutex_init(&device->lock);
    const fy_pool_owner owner = {device, trim_card};
    device->pools[FY_SEGMENT_DEVICE] = fy_pool_create(owner, driver, FY_SEGMENT_DEVICE);
    device->pools[FY_SEGMENT_PINNED] = fy_pool_create(owner, driver, FY_SEGMENT_PINNED);
    device->staging = fy_staging_create(driver);
    if (!device->pools[FY_SEGMENT_DEVICE] || !device->pools[FY_SEGMENT_PINNED] ||
        !device->staging) {
        fy_device_destroy(device);
        return NULL;
    }
    return device;
}

ferry_device *fy_device_open(fy_driver *driver)
{
    ferry_device *device = fy_device_create(driver);
    if (!device)
        return NULL;
    fy_mutex_lock(&open_lock);
    fy_mutex_lock(&list_lock);
    FY_LIST_PUSH(open_devices, device);
    fy_mutex_unlock(&list_lock);
    fy_mutex_unlock(&open_lock);
    return device;
}

bool fy_device_unlist(ferry_device *device)
{
    fy_mutex_lock(&open_lock);
    fy_mutex_lock(&list_lock);
    FY_LIST_REMOVE(open_devices, device);
    fy_mutex_unlock(&list_lock);
    const bool was_last = !open_devices;
    fy_mutex_unlock(&open_lock);
    return was_last;
}

void fy_each_open_device(void (*see)(ferry_device *device))
{
    fy_mutex_lock(&open_lock);
    for (ferry_device *device = open_devices; device; device = device->next)
        see(device);
    fy_mutex_unlock(&open_lock);
}

ferry_device *fy_device_on(const fy_backend *backend, int index)
{
    ferry_device *found = NULL;
    fy_mutex_lock(&list_lock);
    for (ferry_device *device = open_devices; device; device = device->next)
        if (fy_device_is_on(device, backend, index) && !device->driver->revoked &&
            (!found || found->driver->attached))
            found = device;
    fy_mutex_unlock(&list_lock);
    return found;
}

bool fy_device_is_revoked(const ferry_device *asked)
{
    fy_mutex_lock(&list_lock);
    const ferry_device *device = open_devices;
    while (device && device != asked)
        device = device->next;
    const bool revoked = device && device->driver->revoked;
    fy_mutex_unlock(&list_lock);
    return revoked;
}

ferry_status ferry_trim(ferry_device *device)
{
    FY_TRY(ferry_wait(device));
    fy_arena_trim();
    FY_TRY(trim(device, FY_SEGMENT_DEVICE));
    return trim(device, FY_SEGMENT_PINNED);
}

const char *ferry_device_name(const ferry_device *device)
{
    return fy_require_device(device) ? device->driver->name : NULL;
}

const char *ferry_device_model(const ferry_device *device)
{
    return fy_require_device(device) ? device->driver->model : NULL;
}

ferry_status ferry_wait(ferry_device *device)
{
    if (!fy_require_device(device))
        return FERRY_ERROR_ARGUMENT;
    return fy_device_explain(device, fy_driver_wait(device->driver));
}

ferry_status fy_device_explain(ferry_device *device, ferry_status status)
{
    if (status != FERRY_ERROR_DEVICE_LOST)
        return status;
    fy_first_error plain;
    fy_first_error_init(&plain);
    fy_first_error_keep(&plain, status);
    fy_mutex_lock(&device->lock);
    bool found = false;
    for (fy_owned *owned = device->owned; owned && !found; owned = owned->next) {
        if (atomic_exchange(&owned->in_use, true))
            continue;
        fy_first_error_raise(&plain);
        found = owned->explain_loss(owned);
        fy_spin_unlock(&owned->in_use);
    }
    fy_mutex_unlock(&device->lock);
    return status;
}

void fy_device_own(ferry_device *device, fy_owned *owned)
{
    fy_mutex_lock(&device->lock);
    FY_LIST_PUSH(device->owned, owned);
    device->most_owned = fy_max(device->most_owned, ++device->owned_count);
    fy_mutex_unlock(&device->lock);
}

void fy_device_disown(ferry_device *device, fy_owned *owned)
{
    fy_mutex_lock(&device->lock);
    FY_LIST_REMOVE(device->owned, owned);
    device->owned_count--;
    fy_mutex_unlock(&device->lock);
}
