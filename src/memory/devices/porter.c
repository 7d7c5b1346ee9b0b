#include "memory/devices/porter.h"

#include "memory/devices/device.h"
#include "os/list.h"
#include "os/thread.h"

static fy_mutex lock = FY_MUTEX_INIT;
static ferry_device *porters;

/* Porters are a driver's, and so are dead in a forked child, as is any thread that held the lock.
 */
static void forget_porters(void)
{
    fy_mutex_init(&lock);
    porters = NULL;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    fy_in_forked_child(forget_porters);
}

/* One that was lost in a reset is passed over, and closed with the idle ones. */
static ferry_device *find_porter(const fy_backend *backend, int index)
{
    for (ferry_device *device = porters; device; device = device->next)
        if (fy_device_is_on(device, backend, index) && backend->check(device->driver) == FERRY_OK)
            return device;
    fy_driver *driver = NULL;
    ferry_device *device =
        backend->open(index, &driver) == FERRY_OK ? fy_device_create(driver) : NULL;
    if (device)
        FY_LIST_PUSH(porters, device);
    return device;
}

ferry_device *fy_porter_hire(const fy_backend *backend, int index)
{
    fy_mutex_lock(&lock);
    ferry_device *device = find_porter(backend, index);
    if (device)
        device->hires++;
    fy_mutex_unlock(&lock);
    return device;
}

void fy_porter_dismiss(ferry_device *device)
{
    fy_mutex_lock(&lock);
    device->hires--;
    fy_mutex_unlock(&lock);
}

void fy_close_idle_porters(void)
{
    fy_mutex_lock(&lock);
    for (ferry_device *device = porters, *next = NULL; device; device = next) {
        next = device->next;
        if (device->hires == 0) {
            FY_LIST_REMOVE(porters, device);
            fy_device_destroy(device);
        }
    }
    fy_mutex_unlock(&lock);
}
