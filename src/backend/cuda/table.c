/* The CUDA back end's table, with its memory, copies and fences. A fence is an event. */
#include "backend/cuda/device.h"
#include "os/error.h"

static fy_cu_result allocate_pinned(fy_segment *segment)
{
    void *host = NULL;
    fy_cu_result result = fy_cu.MemHostAlloc(
        &host, segment->size, FY_CU_MEMHOSTALLOC_PORTABLE | FY_CU_MEMHOSTALLOC_DEVICEMAP);
    if (result != FY_CUDA_SUCCESS)
        return result;
    fy_cu_address native = 0;
    result = fy_cu.MemHostGetDevicePointer(&native, host, 0);
    if (result != FY_CUDA_SUCCESS) {
        fy_cu.MemFreeHost(host);
        return result;
    }
    segment->address = host;
    segment->native = native;
    return result;
}

static fy_cu_result allocate_on_device(fy_segment *segment)
{
    fy_cu_address native = 0;
    const fy_cu_result result = fy_cu.MemAlloc(&native, segment->size);
    segment->address = (char *)(uintptr_t)native;
    segment->native = native;
    return result;
}

static fy_cu_address native_at(const fy_segment *segment, size_t offset)
{
    return (fy_cu_address)segment->native + offset;
}

static bool needs_stand_in(const fy_cuda_device *device, const fy_segment *segment)
{
    return segment->kind == FY_SEGMENT_DEVICE && !device->unified;
}

static ferry_status cuda_allocate(fy_driver *driver, fy_segment *segment)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result =
        segment->kind == FY_SEGMENT_PINNED ? allocate_pinned(segment) : allocate_on_device(segment);
    if (result == FY_CUDA_ERROR_OUT_OF_MEMORY)
        return fy_fail_segment(driver, segment);
    FY_TRY(fy_cuda_check(device, "allocate memory", result));
    if (!needs_stand_in(device, segment))
        return FERRY_OK;
    const ferry_status status = fy_cuda_add_stand_in(device, segment);
    if (status != FERRY_OK)
        fy_cu.MemFree(native_at(segment, 0));
    return status;
}

static uint64_t cuda_free_bytes(fy_driver *driver)
{
    (void)driver;
    size_t available = 0;
    size_t total = 0;
    return fy_cu.MemGetInfo(&available, &total) == FY_CUDA_SUCCESS ? available : 0;
}

static void cuda_free(fy_driver *driver, const fy_segment *segment)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    if (needs_stand_in(device, segment))
        fy_cuda_remove_stand_in(segment);
    if (fy_cuda_push(device) != FY_CUDA_SUCCESS)
        return;
    if (segment->kind == FY_SEGMENT_PINNED)
        fy_cu.MemFreeHost(segment->address);
    else
        fy_cu.MemFree(native_at(segment, 0));
    fy_cuda_pop();
}

static ferry_status cuda_upload(fy_driver *driver, const fy_segment *to, size_t offset,
                                const void *host, size_t size)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result =
        fy_cu.MemcpyHtoDAsync(native_at(to, offset), host, size, device->copy_stream);
    return fy_cuda_check(device, "copy to the device", result);
}

static ferry_status cuda_download(fy_driver *driver, const fy_segment *from, size_t offset,
                                  void *host, size_t size)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result =
        fy_cu.MemcpyDtoHAsync(host, native_at(from, offset), size, device->copy_stream);
    return fy_cuda_check(device, "copy to the host", result);
}

static ferry_status cuda_copy(fy_driver *driver, const fy_segment *to, size_t to_offset,
                              const fy_segment *from, size_t from_offset, size_t size)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result = fy_cu.MemcpyDtoDAsync(
        native_at(to, to_offset), native_at(from, from_offset), size, device->copy_stream);
    return fy_cuda_check(device, "copy within the device", result);
}

static ferry_status cuda_fill(fy_driver *driver, const fy_segment *to, size_t offset,
                              unsigned char value, size_t size)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result =
        fy_cu.MemsetD8Async(native_at(to, offset), value, size, device->copy_stream);
    return fy_cuda_check(device, "fill memory", result);
}

static ferry_status cuda_fence_record(fy_driver *driver, fy_fence **fence)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    fy_cu_event event = (fy_cu_event)*fence;
    if (!event) {
        FY_TRY(fy_cuda_check(device, "make an event",
                             fy_cu.EventCreate(&event, FY_CU_EVENT_DISABLE_TIMING)));
        *fence = (fy_fence *)event;
    }
    return fy_cuda_check(device, "record an event", fy_cu.EventRecord(event, device->copy_stream));
}

static ferry_status cuda_fence_wait(fy_driver *driver, fy_fence *fence)
{
    return fy_cuda_check(fy_as_cuda(driver), "wait for a copy",
                         fy_cu.EventSynchronize((fy_cu_event)fence));
}

static void cuda_fence_destroy(fy_driver *driver, fy_fence *fence)
{
    if (!fence || fy_cuda_push(fy_as_cuda(driver)) != FY_CUDA_SUCCESS)
        return;
    fy_cu.EventDestroy((fy_cu_event)fence);
    fy_cuda_pop();
}

const fy_backend fy_cuda_backend = {
    .kind = "cuda",
    .worth_staging = 32768,
    .worth_streaming = 393216,
    .open = fy_cuda_open,
    .close = fy_cuda_close,
    .list = fy_cuda_list,
    .locate = fy_cuda_locate,
    .check = fy_cuda_check_usable,
    .enter = fy_cuda_enter,
    .leave = fy_cuda_leave,
    .allocate = cuda_allocate,
    .free_bytes = cuda_free_bytes,
    .free = cuda_free,
    .order = fy_cuda_order,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .find_changes = fy_cuda_find_changes,
    .accept_changes = fy_cuda_accept_changes,
    .finish = fy_cuda_finish,
    .fence_record = cuda_fence_record,
    .fence_wait = cuda_fence_wait,
    .fence_destroy = cuda_fence_destroy,
};
