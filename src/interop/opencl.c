/* The calls of ferry_opencl.h, but for the one that takes a mirror. */
#include "backend/opencl/opencl.h"
#include "memory/devices/device.h"
#include "memory/pools/address_map.h"

#include <ferry_opencl.h>

ferry_device *ferry_opencl_attach(struct _cl_command_queue *queue)
{
    fy_driver *driver = NULL;
    return fy_opencl_attach(queue, &driver) == FERRY_OK ? fy_device_open(driver) : NULL;
}

/* All NULL, with an error, for a device of another kind. */
static fy_opencl_handles handles_of(ferry_device *device)
{
    if (fy_require_device(device) && device->driver->backend == &fy_opencl_backend)
        return *fy_opencl_handles_of(device->driver);
    if (device)
        fy_fail(FERRY_ERROR_ARGUMENT, "%s is not an OpenCL device", device->driver->name);
    return (fy_opencl_handles){0};
}

struct _cl_context *ferry_opencl_context(ferry_device *device)
{
    return handles_of(device).context;
}

struct _cl_device_id *ferry_opencl_device(ferry_device *device)
{
    return handles_of(device).device;
}

struct _cl_command_queue *ferry_opencl_queue(ferry_device *device)
{
    return handles_of(device).queue;
}

const char *ferry_opencl_build_options(ferry_device *device)
{
    if (!handles_of(device).queue)
        return NULL;
    return device->driver->offset_links ? "-D FERRY_OFFSET_LINKS" : "-D FERRY_ADDRESS_LINKS";
}

ferry_status ferry_opencl_set_pointer(struct _cl_kernel *kernel, unsigned index,
                                      const volatile void *pointer)
{
    const fy_opencl_argument argument = {kernel, index};
    const uintptr_t address = (uintptr_t)pointer;
    if (!address)
        return fy_opencl_set_null(argument);
    size_t within = 0;
    fy_record *block = fy_live_block_at(address, &within);
    if (!block)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "%p is not in a live block or mirror of an OpenCL device", (void *)address);
    ferry_device *device = FY_RELAXED(block->slab->device);
    if (!handles_of(device).queue)
        return FERRY_ERROR_ARGUMENT;
    const fy_segment *segment = block->slab->segment;
    atomic_store_explicit(&block->given_to_kernel, true, memory_order_relaxed);
    return fy_opencl_set_memory(device->driver, argument, segment,
                                (size_t)(fy_record_address(block) - segment->address),
                                FY_RELAXED(block->size), within);
}
