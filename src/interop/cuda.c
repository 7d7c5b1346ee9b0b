/* The calls of ferry_cuda.h. */
#include "backend/cuda/cuda.h"
#include "memory/devices/range.h"
#include "os/error.h"

#include <ferry_cuda.h>

ferry_device *ferry_cuda_attach(struct CUstream_st *stream)
{
    fy_driver *driver = NULL;
    return fy_cuda_attach(stream, &driver) == FERRY_OK ? fy_device_open(driver) : NULL;
}

struct CUstream_st *ferry_cuda_stream(ferry_device *device)
{
    if (!fy_require_device(device))
        return NULL;
    if (device->driver->backend == &fy_cuda_backend)
        return fy_cuda_stream(device->driver);
    fy_fail(FERRY_ERROR_ARGUMENT, "%s is not a CUDA device", device->driver->name);
    return NULL;
}

uint64_t ferry_cuda_address(const volatile void *pointer)
{
    fy_range range;
    if (fy_range_find(&range, (const void *)pointer, 0, "pointer") != FERRY_OK)
        return 0;
    if (range.device && range.device->driver->backend == &fy_cuda_backend)
        return range.segment.native + range.offset;
    fy_fail(FERRY_ERROR_ARGUMENT, "%p is not in a block or mirror of a CUDA device",
            (const void *)pointer);
    return 0;
}
