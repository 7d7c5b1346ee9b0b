/* Comparing an image with its twin on the card. */
#include "backend/cuda/changes_ptx.h"
#include "backend/cuda/device.h"
#include "os/error.h"

enum { WARP = 32, BLOCK_THREADS = 128 };

_Static_assert(sizeof(fy_change) == 24 && FY_CHANGES_GROUP == 1 << 12, "as the PTX has them");

static fy_cu_result find_kernel(fy_cuda_device *device, const char *name, fy_cu_function *kernel)
{
    fy_mutex_lock(&device->module_lock);
    fy_cu_module module = device->module;
    const fy_cu_result result =
        module ? FY_CUDA_SUCCESS : fy_cu.ModuleLoadData(&module, changes_ptx);
    if (result == FY_CUDA_SUCCESS)
        device->module = module;
    fy_mutex_unlock(&device->module_lock);
    return result == FY_CUDA_SUCCESS ? fy_cu.ModuleGetFunction(kernel, module, name) : result;
}

/* After a failure, no earlier command may be left to outlive the call. */
static ferry_status launch(fy_cuda_device *device, const char *name, size_t threads,
                           void **parameters)
{
    if (threads == 0)
        return FERRY_OK;
    const unsigned blocks = (unsigned)((threads + BLOCK_THREADS - 1) / BLOCK_THREADS);
    fy_cu_function kernel = NULL;
    fy_cu_result result = find_kernel(device, name, &kernel);
    if (result == FY_CUDA_SUCCESS)
        result = fy_cu.LaunchKernel(kernel, blocks, 1, 1, BLOCK_THREADS, 1, 1, 0,
                                    device->copy_stream, parameters, NULL);
    if (result != FY_CUDA_SUCCESS)
        (void)fy_cuda_finish(&device->driver);
    return fy_cuda_check(device, "run the kernel that tracks changes", result);
}

static uint64_t native_of(fy_location location)
{
    return location.segment->native + location.offset;
}

ferry_status fy_cuda_find_changes(fy_driver *driver, fy_location image, fy_location twin,
                                  size_t size, fy_location list, size_t capacity)
{
    FY_TRY(driver->backend->fill(driver, list.segment, list.offset, 0, sizeof(uint64_t)));
    uint64_t values[] = {native_of(image),
                         native_of(twin),
                         size,
                         native_of(list),
                         native_of(list) + FY_CHANGES_HEADER,
                         capacity};
    void *parameters[] = {values, values + 1, values + 2, values + 3, values + 4, values + 5};
    const size_t groups = (size + FY_CHANGES_GROUP - 1) / FY_CHANGES_GROUP;
    return launch(fy_as_cuda(driver), "ferry_find_changes", groups * WARP, parameters);
}

ferry_status fy_cuda_accept_changes(fy_driver *driver, fy_location twin, fy_location list,
                                    size_t count)
{
    uint64_t values[] = {native_of(twin), native_of(list) + FY_CHANGES_HEADER, count};
    void *parameters[] = {values, values + 1, values + 2};
    return launch(fy_as_cuda(driver), "ferry_accept_changes", count, parameters);
}
