#include "backend/backend.h"

#include "os/error.h"

_Atomic size_t fy_revoked_drivers;

ferry_status fy_driver_wait(fy_driver *driver)
{
    FY_TRY(driver->backend->enter(driver));
    ferry_status status = driver->backend->order(driver);
    if (status == FERRY_OK)
        status = driver->backend->finish(driver);
    driver->backend->leave(driver);
    return status;
}

ferry_status fy_fail_segment(const fy_driver *driver, const fy_segment *segment)
{
    if (segment->kind == FY_SEGMENT_PINNED)
        return fy_fail_memory(segment->size, "pinned memory");
    return fy_fail(FERRY_ERROR_DEVICE_MEMORY, "out of device memory: %s has no room for %zu bytes",
                   driver->name, segment->size);
}
