/* The OpenCL back end's table, with its copies and fences. A fence is a marker's event. */
#include "backend/opencl/device.h"
#include "os/error.h"
#include "os/pages.h"

static void opencl_leave(fy_driver *driver)
{
    (void)driver;
}

static fy_cl_buffer buffer_of(const fy_segment *segment)
{
    return fy_opencl_memory_of(segment)->buffer;
}

static fy_cl_result copy_svm(fy_cl_queue queue, void *to, const void *from, size_t size)
{
    return fy_cl.EnqueueSVMMemcpy(queue, FY_CL_FALSE, to, from, size, 0, NULL, NULL);
}

static ferry_status opencl_upload(fy_driver *driver, const fy_segment *to, size_t offset,
                                  const void *host, size_t size)
{
    fy_cl_queue queue = fy_opencl_begin_command(driver);
    const fy_cl_result result = buffer_of(to)
                                    ? fy_cl.EnqueueWriteBuffer(queue, buffer_of(to), FY_CL_FALSE,
                                                               offset, size, host, 0, NULL, NULL)
                                    : copy_svm(queue, to->address + offset, host, size);
    return fy_opencl_end_command(driver, "copy to the device", result);
}

static ferry_status opencl_download(fy_driver *driver, const fy_segment *from, size_t offset,
                                    void *host, size_t size)
{
    fy_cl_queue queue = fy_opencl_begin_command(driver);
    const fy_cl_result result = buffer_of(from)
                                    ? fy_cl.EnqueueReadBuffer(queue, buffer_of(from), FY_CL_FALSE,
                                                              offset, size, host, 0, NULL, NULL)
                                    : copy_svm(queue, host, from->address + offset, size);
    return fy_opencl_end_command(driver, "copy to the host", result);
}

static ferry_status opencl_copy(fy_driver *driver, const fy_segment *to, size_t to_offset,
                                const fy_segment *from, size_t from_offset, size_t size)
{
    fy_cl_queue queue = fy_opencl_begin_command(driver);
    const fy_cl_result result =
        buffer_of(to) ? fy_cl.EnqueueCopyBuffer(queue, buffer_of(from), buffer_of(to), from_offset,
                                                to_offset, size, 0, NULL, NULL)
                      : copy_svm(queue, to->address + to_offset, from->address + from_offset, size);
    return fy_opencl_end_command(driver, "copy within the device", result);
}

/* NVIDIA's fills silently cut sizes, and offsets into a buffer, to 32 bits. So a fill goes one
 * window at a time, and through a sub-buffer for each window but the first. */
#define FILL_WINDOW (1024 * FY_MIB)

static fy_cl_result fill_in_window(fy_cl_queue queue, const fy_segment *to, size_t offset,
                                   unsigned char value, size_t size)
{
    if (!buffer_of(to))
        return fy_cl.EnqueueSVMMemFill(queue, to->address + offset, &value, 1, size, 0, NULL, NULL);
    if (offset < FILL_WINDOW)
        return fy_cl.EnqueueFillBuffer(queue, buffer_of(to), &value, 1, offset, size, 0, NULL,
                                       NULL);
    const size_t within = offset % FILL_WINDOW;
    const fy_cl_region region = {offset - within, within + size};
    fy_cl_result result = FY_CL_SUCCESS;
    fy_cl_buffer window = fy_cl.CreateSubBuffer(buffer_of(to), FY_CL_MEM_READ_WRITE,
                                                FY_CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
    if (result != FY_CL_SUCCESS)
        return result;
    result = fy_cl.EnqueueFillBuffer(queue, window, &value, 1, within, size, 0, NULL, NULL);
    fy_cl.ReleaseMemObject(window);
    return result;
}

static ferry_status opencl_fill(fy_driver *driver, const fy_segment *to, size_t offset,
                                unsigned char value, size_t size)
{
    fy_cl_queue queue = fy_opencl_begin_command(driver);
    fy_cl_result result = FY_CL_SUCCESS;
    for (size_t part = 0; size > 0 && result == FY_CL_SUCCESS; offset += part, size -= part) {
        part = fy_min(size, FILL_WINDOW - offset % FILL_WINDOW);
        result = fill_in_window(queue, to, offset, value, part);
    }
    return fy_opencl_end_command(driver, "fill memory", result);
}

static ferry_status opencl_finish(fy_driver *driver)
{
    fy_opencl_begin();
    const fy_cl_result result = fy_opencl_drain(fy_as_opencl(driver));
    fy_opencl_free_retired(fy_as_opencl(driver), false);
    fy_opencl_end();
    return fy_opencl_check(fy_as_opencl(driver), "finish its queue", result);
}

static void opencl_fence_destroy(fy_driver *driver, fy_fence *fence)
{
    (void)driver;
    if (!fence)
        return;
    fy_opencl_begin();
    fy_cl.ReleaseEvent((fy_cl_event)fence);
    fy_opencl_end();
}

static ferry_status opencl_fence_record(fy_driver *driver, fy_fence **fence)
{
    opencl_fence_destroy(driver, *fence);
    fy_cl_event event = NULL;
    const fy_cl_result result =
        fy_cl.EnqueueMarkerWithWaitList(fy_opencl_begin_command(driver), 0, NULL, &event);
    *fence = (fy_fence *)event;
    return fy_opencl_end_command(driver, "queue a marker", result);
}

static ferry_status opencl_fence_wait(fy_driver *driver, fy_fence *fence)
{
    fy_opencl_begin();
    return fy_opencl_end_call(driver, "wait for a copy", fy_opencl_wait((fy_cl_event)fence));
}

static ferry_status opencl_fence_poll(fy_driver *driver, fy_fence *fence, bool *passed)
{
    fy_opencl_begin();
    *passed = fy_opencl_poll(fy_as_opencl(driver), (fy_cl_event)fence);
    fy_opencl_end();
    return fy_opencl_check_usable(driver);
}

const fy_backend fy_opencl_backend = {
    .kind = "opencl",
    .worth_staging = 8192,
    .worth_streaming = 393216,
    .open = fy_opencl_open,
    .close = fy_opencl_close,
    .list = fy_opencl_list,
    .check = fy_opencl_check_usable,
    .enter = fy_opencl_check_usable,
    .leave = opencl_leave,
    .allocate = fy_opencl_allocate,
    .free = fy_opencl_free,
    .share = fy_opencl_share,
    .forget = fy_opencl_forget,
    .order = fy_opencl_check_usable, /* the one queue does the ordering */
    .upload = opencl_upload,
    .download = opencl_download,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .find_changes = fy_opencl_find_changes,
    .accept_changes = fy_opencl_accept_changes,
    .finish = opencl_finish,
    .fence_record = opencl_fence_record,
    .fence_wait = opencl_fence_wait,
    .fence_poll = opencl_fence_poll,
    .fence_destroy = opencl_fence_destroy,
};
