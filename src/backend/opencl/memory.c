/* Segments. One on the device is SVM in address mode, and otherwise a buffer with a host range to
 * stand for it. A pinned one is fine-grained SVM if kernels may need it and there is any, and
 * otherwise a buffer that stays mapped. */
#include "backend/opencl/device.h"
#include "os/error.h"
#include "os/list.h"
#include "os/pages.h"

#include <stdlib.h>

static fy_cl_result make_svm(fy_opencl_memory *memory, fy_cl_flags flags, size_t size)
{
    memory->pointer = fy_cl.SVMAlloc(memory->context, FY_CL_MEM_READ_WRITE | flags, size, 0);
    return memory->pointer ? FY_CL_SUCCESS : FY_CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static fy_cl_result make_buffer(fy_opencl_memory *memory, fy_cl_flags flags, size_t size)
{
    fy_cl_result result = FY_CL_SUCCESS;
    memory->buffer =
        fy_cl.CreateBuffer(memory->context, FY_CL_MEM_READ_WRITE | flags, size, NULL, &result);
    return result;
}

/* A driver may find room only at the first use, and say so only in that command's event. Later
 * would be too late to trim and retry. */
static fy_cl_result claim_room(const fy_opencl_memory *memory, fy_cl_queue queue)
{
    static const char zero = 0;
    fy_cl_event used = NULL;
    fy_cl_result result =
        memory->buffer
            ? fy_cl.EnqueueFillBuffer(queue, memory->buffer, &zero, 1, 0, 1, 0, NULL, &used)
            : fy_cl.EnqueueSVMMemFill(queue, memory->pointer, &zero, 1, 1, 0, NULL, &used);
    if (result != FY_CL_SUCCESS)
        return result;
    result = fy_opencl_wait(used);
    fy_cl.ReleaseEvent(used);
    if (result != FY_CL_SUCCESS)
        (void)fy_cl.Finish(queue);
    return result;
}

static fy_cl_result make_mapped_buffer(fy_opencl_memory *memory, fy_cl_queue queue, size_t size)
{
    fy_cl_result result = make_buffer(memory, FY_CL_MEM_ALLOC_HOST_PTR, size);
    if (result == FY_CL_SUCCESS)
        memory->pointer = fy_cl.EnqueueMapBuffer(queue, memory->buffer, FY_CL_TRUE,
                                                 FY_CL_MAP_READ | FY_CL_MAP_WRITE, 0, size, 0, NULL,
                                                 NULL, &result);
    return result;
}

static fy_cl_result make(const fy_opencl_device *device, const fy_segment *segment)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    if (segment->kind == FY_SEGMENT_PINNED)
        return device->fine_grained && !segment->for_staging
                   ? make_svm(memory, FY_CL_MEM_SVM_FINE_GRAIN_BUFFER, segment->size)
                   : make_mapped_buffer(memory, device->side_queue, segment->size);
    const fy_cl_result result = device->driver.offset_links ? make_buffer(memory, 0, segment->size)
                                                            : make_svm(memory, 0, segment->size);
    return result == FY_CL_SUCCESS ? claim_room(memory, device->side_queue) : result;
}

/* No command may be left that uses it: clSVMFree waits for none. */
static void destroy(const fy_opencl_device *device, fy_opencl_memory *memory)
{
    if (memory->buffer && memory->pointer) {
        fy_cl.EnqueueUnmapMemObject(device->side_queue, memory->buffer, memory->pointer, 0, NULL,
                                    NULL);
        fy_cl.Finish(device->side_queue);
    }
    if (memory->buffer)
        fy_cl.ReleaseMemObject(memory->buffer);
    else if (memory->pointer)
        fy_cl.SVMFree(memory->context, memory->pointer);
    if (memory->last_use)
        fy_cl.ReleaseEvent(memory->last_use);
    free(memory);
}

static bool means_no_room(fy_cl_result result)
{
    return result == FY_CL_MEM_OBJECT_ALLOCATION_FAILURE || result == FY_CL_OUT_OF_RESOURCES ||
           result == FY_CL_OUT_OF_HOST_MEMORY || result == FY_CL_INVALID_BUFFER_SIZE ||
           result == FY_CL_MAP_FAILURE;
}

static ferry_status fill_segment(fy_opencl_device *device, fy_segment *segment)
{
    const fy_cl_result result = make(device, segment);
    if (means_no_room(result)) { /* or a kernel has faulted, which the queue will show */
        (void)fy_opencl_drain(device);
        FY_TRY(fy_opencl_check_usable(&device->driver));
        return fy_fail_segment(&device->driver, segment);
    }
    FY_TRY(fy_opencl_check(device, "allocate memory", result));
    segment->native = (uintptr_t)fy_opencl_memory_of(segment)->pointer;
    segment->address =
        segment->native ? (char *)(uintptr_t)segment->native : fy_pages_reserve(segment->size);
    return segment->address ? FERRY_OK
                            : fy_fail_memory(segment->size, "addresses to stand for a buffer");
}

ferry_status fy_opencl_allocate(fy_driver *driver, fy_segment *segment)
{
    fy_opencl_device *device = fy_as_opencl(driver);
    if (segment->size > driver->largest_segment)
        return fy_fail_segment(driver, segment);
    fy_opencl_memory *memory = segment->handle = malloc(sizeof *memory);
    if (!memory)
        return fy_fail_memory(sizeof *memory, "a segment's record");
    *memory = (fy_opencl_memory){.context = device->cl.context};
    fy_opencl_begin();
    fy_opencl_free_retired(device, false);
    const ferry_status status = fill_segment(device, segment);
    if (status != FERRY_OK)
        destroy(device, memory);
    fy_opencl_end();
    return status;
}

void fy_opencl_free_retired(fy_opencl_device *device, bool all)
{
    fy_mutex_lock(&device->retired_lock);
    for (fy_opencl_memory *each = device->retired, *next = NULL; each; each = next) {
        next = each->next;
        if (all || fy_opencl_poll(device, each->last_use)) {
            FY_LIST_REMOVE(device->retired, each);
            destroy(device, each);
        }
    }
    fy_mutex_unlock(&device->retired_lock);
}

static void retire(fy_opencl_device *device, fy_opencl_memory *memory)
{
    if (fy_cl.EnqueueMarkerWithWaitList(device->cl.queue, 0, NULL, &memory->last_use) !=
            FY_CL_SUCCESS ||
        fy_cl.Flush(device->cl.queue) != FY_CL_SUCCESS) {
        (void)fy_opencl_drain(device);
        destroy(device, memory);
        return;
    }
    fy_mutex_lock(&device->retired_lock);
    FY_LIST_PUSH(device->retired, memory);
    fy_mutex_unlock(&device->retired_lock);
    fy_opencl_free_retired(device, false);
}

void fy_opencl_free(fy_driver *driver, const fy_segment *segment)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    if (!memory->pointer)
        fy_pages_free(segment->address, segment->size);
    fy_opencl_begin();
    fy_opencl_withdraw(memory);
    retire(fy_as_opencl(driver), memory);
    fy_opencl_end();
}
