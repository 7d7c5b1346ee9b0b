/* The CUDA back end's table, with its memory, copies and fences. A fence is an event. */
#include "backend/cuda_device.h"
#include "os/error.h"

static bool cuda_is_device_memory(const void *address)
{
    if (!fy_cuda_is_loaded())
        return false;
    unsigned type = 0;
    unsigned managed = 0;
    fy_cu_enum questions[] = {FY_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                              FY_CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void *answers[] = {&type, &managed};
    const fy_cu_result result =
        fy_cu.PointerGetAttributes(2, questions, answers, (uintptr_t)address);
    return result == FY_CUDA_SUCCESS && type == FY_CU_MEMORYTYPE_DEVICE && !managed;
}

static ferry_status cuda_allocate(fy_driver *driver, fy_segment *segment)
{
    void *pinned = NULL;
    fy_cu_address address = 0;
    const fy_cu_result result = segment->kind == FY_SEGMENT_PINNED
                                    ? fy_cu.MemHostAlloc(&pinned, segment->size, 0)
                                    : fy_cu.MemAlloc(&address, segment->size);
    if (result == FY_CUDA_ERROR_OUT_OF_MEMORY)
        return fy_fail_segment(driver, segment);
    FY_TRY(fy_cuda_check(fy_as_cuda(driver), "allocate memory", result));
    segment->address = pinned ? pinned : (char *)(uintptr_t)address;
    segment->native = (uintptr_t)segment->address;
    return FERRY_OK;
}

static void cuda_free(fy_driver *driver, const fy_segment *segment)
{
    if (fy_cuda_push(fy_as_cuda(driver)) != FY_CUDA_SUCCESS)
        return;
    if (segment->kind == FY_SEGMENT_PINNED)
        fy_cu.MemFreeHost(segment->address);
    else
        fy_cu.MemFree(segment->native);
    fy_cuda_pop();
}

static ferry_status cuda_upload(fy_driver *driver, const fy_segment *to, size_t offset,
                                const fy_segment *pinned, size_t at, size_t size)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result =
        fy_cu.MemcpyHtoDAsync(to->native + offset, pinned->address + at, size, device->copy_stream);
    return fy_cuda_check(device, "copy to the device", result);
}

static ferry_status cuda_download(fy_driver *driver, const fy_segment *from, size_t offset,
                                  const fy_segment *pinned, size_t at, size_t size)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result = fy_cu.MemcpyDtoHAsync(pinned->address + at, from->native + offset,
                                                      size, device->copy_stream);
    return fy_cuda_check(device, "copy to the host", result);
}

static ferry_status cuda_fill(fy_driver *driver, const fy_segment *to, size_t offset,
                              unsigned char value, size_t size)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    const fy_cu_result result =
        fy_cu.MemsetD8Async(to->native + offset, value, size, device->copy_stream);
    return fy_cuda_check(device, "fill memory", result);
}

static ferry_status cuda_finish(fy_driver *driver)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    return fy_cuda_check(device, "finish a copy", fy_cu.StreamSynchronize(device->copy_stream));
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
    .open = fy_cuda_open,
    .close = fy_cuda_close,
    .is_device_memory = cuda_is_device_memory,
    .may_release = fy_cuda_may_release,
    .enter = fy_cuda_enter,
    .leave = fy_cuda_leave,
    .allocate = cuda_allocate,
    .free = cuda_free,
    .order = fy_cuda_order,
    .upload = cuda_upload,
    .download = cuda_download,
    .fill = cuda_fill,
    .finish = cuda_finish,
    .fence_record = cuda_fence_record,
    .fence_wait = cuda_fence_wait,
    .fence_destroy = cuda_fence_destroy,
};
