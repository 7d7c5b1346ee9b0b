/* The calls that list, open and close devices. */
#include "backend/registry/registry.h"
#include "memory/arena.h"
#include "memory/devices/leaks.h"
#include "memory/devices/porter.h"

size_t ferry_list_devices(ferry_device_entry *entries, size_t capacity)
{
    size_t count = 0;
    for (const fy_backend *const *backend = fy_backends; *backend; backend++) {
        const bool has_room = entries && count < capacity;
        count +=
            (*backend)->list(has_room ? entries + count : NULL, has_room ? capacity - count : 0);
    }
    return count;
}

ferry_device *ferry_open(const char *name)
{
    fy_driver *driver = NULL;
    return fy_driver_open(name, &driver) == FERRY_OK ? fy_device_open(driver) : NULL;
}

ferry_status ferry_close(ferry_device *device)
{
    if (!device)
        return FERRY_OK;
    /* Freeing waits for the device, so here any capture counts, attached or not. */
    fy_driver *driver = device->driver;
    const ferry_status entered = driver->backend->enter(driver);
    if (entered == FERRY_OK)
        driver->backend->leave(driver);
    else if (entered == FERRY_ERROR_CAPTURING)
        return entered;

    const bool was_last = fy_device_unlist(device);
    fy_first_error leaks;
    fy_first_error_init(&leaks);
    fy_first_error_keep(&leaks, fy_report_leaks(device));
    while (device->owned)
        device->owned->release(device->owned);
    /* The tables of many small mirrors lie in malloc's heap, among blocks that stay. */
    const bool had_many = device->most_owned > 1000;
    fy_device_destroy(device);
    if (had_many)
        fy_heap_trim();
    if (was_last) {
        fy_close_idle_porters();
        fy_arena_trim();
    }
    return fy_first_error_raise(&leaks);
}
