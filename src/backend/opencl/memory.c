/* Segments. One on the device is SVM in address mode, and otherwise a buffer with a host range to
 * stand for it. A pinned one is fine-grained SVM if kernels may need it and there is any, and
 * otherwise a buffer that stays mapped. */
#include "backend/opencl/device.h"
#include "os/error.h"
#include "os/pages.h"

#include <stdlib.h>

#define SEGMENT_ALIGN ((size_t)256)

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

static fy_cl_result write_a_byte(const fy_opencl_memory *memory, fy_cl_queue queue)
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
    return result;
}

/* A driver may find room only at the first use, and say so only in that command's event. Later
 * would be too late to trim and retry. The program's queue may be held up by a user event. */
static fy_cl_result use(const fy_opencl_device *device, const fy_opencl_memory *memory)
{
    fy_cl_result result = FY_CL_SUCCESS;
    fy_cl_queue aside = fy_cl.CreateCommandQueue(device->cl.context, device->cl.device, 0, &result);
    if (result != FY_CL_SUCCESS)
        return result;
    result = write_a_byte(memory, aside);
    if (result != FY_CL_SUCCESS)
        (void)fy_cl.Finish(aside);
    fy_cl.ReleaseCommandQueue(aside);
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

static fy_cl_result make(const fy_opencl_device *device, const fy_segment *segment, size_t size)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    *memory = (fy_opencl_memory){.context = device->cl.context};
    if (segment->kind == FY_SEGMENT_DEVICE)
        return device->driver.offset_links ? make_buffer(memory, 0, size)
                                           : make_svm(memory, 0, size);
    return device->fine_grained && !segment->for_staging
               ? make_svm(memory, FY_CL_MEM_SVM_FINE_GRAIN_BUFFER, size)
               : make_mapped_buffer(memory, device->cl.queue, size);
}

static void unmake(fy_opencl_device *device, fy_opencl_memory *memory, bool was_used)
{
    const bool is_mapped = memory->buffer && memory->pointer;
    if (is_mapped)
        fy_cl.EnqueueUnmapMemObject(device->cl.queue, memory->buffer, memory->pointer, 0, NULL,
                                    NULL);
    /* clSVMFree waits for no kernel, and a buffer's room is held until its commands are done. */
    if (is_mapped || was_used)
        (void)fy_opencl_drain(device);
    if (memory->buffer)
        fy_cl.ReleaseMemObject(memory->buffer);
    else if (memory->pointer)
        fy_cl.SVMFree(memory->context, memory->pointer);
    *memory = (fy_opencl_memory){0};
}

/* Drivers promise less alignment, and refuse to be asked for more. Padding every segment would
 * cost a huge page on those that give it anyway. */
static fy_cl_result make_aligned(fy_opencl_device *device, const fy_segment *segment)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    const fy_cl_result result = make(device, segment, segment->size);
    if (result != FY_CL_SUCCESS || (uintptr_t)memory->pointer % SEGMENT_ALIGN == 0)
        return result;
    unmake(device, memory, false);
    const size_t largest = device->largest_buffer - SEGMENT_ALIGN;
    if (segment->size <= largest)
        return make(device, segment, segment->size + SEGMENT_ALIGN);
    device->driver.largest_segment = largest;
    return FY_CL_INVALID_BUFFER_SIZE;
}

static bool means_no_room(fy_cl_result result)
{
    return result == FY_CL_MEM_OBJECT_ALLOCATION_FAILURE || result == FY_CL_OUT_OF_RESOURCES ||
           result == FY_CL_OUT_OF_HOST_MEMORY || result == FY_CL_INVALID_BUFFER_SIZE ||
           result == FY_CL_MAP_FAILURE;
}

static ferry_status fill_segment(fy_opencl_device *device, fy_segment *segment)
{
    fy_cl_result result = make_aligned(device, segment);
    if (result == FY_CL_SUCCESS && segment->kind == FY_SEGMENT_DEVICE)
        result = use(device, fy_opencl_memory_of(segment));
    if (means_no_room(result)) {
        (void)fy_opencl_drain(device);
        FY_TRY(fy_opencl_check_usable(&device->driver));
        return fy_fail_segment(&device->driver, segment);
    }
    FY_TRY(fy_opencl_check(device, "allocate memory", result));
    segment->native = fy_round_up((uintptr_t)fy_opencl_memory_of(segment)->pointer, SEGMENT_ALIGN);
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
    if (!(segment->handle = malloc(sizeof(fy_opencl_memory))))
        return fy_fail_memory(sizeof(fy_opencl_memory), "a segment's record");
    fy_opencl_begin();
    const ferry_status status = fill_segment(device, segment);
    if (status != FERRY_OK) {
        unmake(device, segment->handle, true);
        free(segment->handle);
    }
    fy_opencl_end();
    return status;
}

void fy_opencl_free(fy_driver *driver, const fy_segment *segment)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    const bool stands_in = !memory->pointer;
    fy_opencl_begin();
    fy_opencl_withdraw(memory);
    unmake(fy_as_opencl(driver), memory, true);
    fy_opencl_end();
    if (stands_in)
        fy_pages_free(segment->address, segment->size);
    free(memory);
}
