#include "memory/device.h"

#include "memory/pool.h"
#include "memory/staging.h"
#include "os/error.h"

#include <ferry_cuda.h>
#include <stdio.h>
#include <stdlib.h>

static void destroy_device(ferry_device *device)
{
    if (device->staging)
        fy_staging_destroy(device->staging);
    fy_pool_destroy(device->pool);
    device->driver->backend->close(device->driver);
    free(device);
}

/* Takes the driver over, even if it fails. */
static ferry_device *make_device(fy_driver *driver)
{
    ferry_device *device = calloc(1, sizeof *device);
    if (!device) {
        driver->backend->close(driver);
        fy_fail_memory(sizeof *device, "a device's record");
        return NULL;
    }
    device->driver = driver;
    fy_mutex_init(&device->lock);
    device->pool = fy_pool_create(driver);
    device->staging = device->pool ? fy_staging_create(driver) : NULL;
    if (!device->staging) {
        destroy_device(device);
        return NULL;
    }
    return device;
}

ferry_device *ferry_open(const char *name)
{
    fy_driver *driver = NULL;
    return fy_driver_open(name, &driver) == FERRY_OK ? make_device(driver) : NULL;
}

ferry_device *ferry_cuda_attach(struct CUstream_st *stream)
{
    fy_driver *driver = NULL;
    return fy_cuda_attach(stream, &driver) == FERRY_OK ? make_device(driver) : NULL;
}

static const fy_driver *driver_of(const ferry_device *device)
{
    if (device)
        return device->driver;
    fy_fail(FERRY_ERROR_ARGUMENT, "the device is NULL");
    return NULL;
}

const char *ferry_device_name(const ferry_device *device)
{
    const fy_driver *driver = driver_of(device);
    return driver ? driver->name : NULL;
}

const char *ferry_device_model(const ferry_device *device)
{
    const fy_driver *driver = driver_of(device);
    return driver ? driver->model : NULL;
}

void fy_device_own(ferry_device *device, fy_owned *owned)
{
    fy_mutex_lock(&device->lock);
    owned->previous = NULL;
    owned->next = device->owned;
    if (owned->next)
        owned->next->previous = owned;
    device->owned = owned;
    fy_mutex_unlock(&device->lock);
}

void fy_device_disown(ferry_device *device, fy_owned *owned)
{
    fy_mutex_lock(&device->lock);
    *(owned->previous ? &owned->previous->next : &device->owned) = owned->next;
    if (owned->next)
        owned->next->previous = owned->previous;
    fy_mutex_unlock(&device->lock);
}

/* As many leaks as fit in an error's sentence, and a count of them all. */
typedef struct leak_list {
    size_t count, listed, length;
    char text[FY_ERROR_LENGTH - 128];
} leak_list;

static void list_leak(leak_list *leaks, const fy_owned *owned)
{
    char *end = leaks->text + leaks->length;
    const size_t room = sizeof leaks->text - leaks->length;
    const size_t length =
        (size_t)snprintf(end, room, "%s a %s of %zu bytes from %s:%d", leaks->listed ? "," : "",
                         owned->what, atomic_load(&owned->size), owned->file, owned->line);
    leaks->count++;
    if (length < room) {
        leaks->length += length;
        leaks->listed++;
    } else {
        *end = '\0';
    }
}

static ferry_status release_leaks(ferry_device *device)
{
    leak_list leaks = {0};
    while (device->owned) {
        list_leak(&leaks, device->owned);
        device->owned->release(device->owned);
    }
    if (leaks.count == 0)
        return FERRY_OK;
    return fy_fail(FERRY_ERROR_LEAK, "%s was closed with %zu allocation%s still live:%s%s",
                   device->driver->name, leaks.count, leaks.count == 1 ? "" : "s", leaks.text,
                   leaks.listed < leaks.count ? " and more" : "");
}

ferry_status ferry_close(ferry_device *device)
{
    if (!device)
        return FERRY_OK;
    FY_TRY(device->driver->backend->may_release(device->driver));
    const ferry_status status = release_leaks(device);
    destroy_device(device);
    return status;
}
