/* Giving memory to kernels. A kernel retains none of its arguments, so the sub-buffers made here
 * are kept until their block goes. */
#include "backend/opencl/device.h"
#include "os/error.h"
#include "os/list.h"
#include "os/lock.h"

#include <stdlib.h>

/* Thousands on one buffer take NVIDIA's driver most of a minute. */
enum { MOST_VIEWS_OF_BLOCK = 256 };

#define USE_AN_OFFSET "pass the block's start, and the offset as another argument"

/* Guards all views, and the list of SVM that a mirror has pointed to. Taken after fy_opencl_begin.
 */
static fy_mutex lock = FY_MUTEX_INIT;
static fy_opencl_memory *shared;
static size_t shared_count;

/* ---- Sub-buffers ----------------------------------------------------------------------------- */

static size_t views_before(const fy_opencl_memory *memory, size_t origin)
{
    size_t low = 0;
    for (size_t high = memory->view_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (memory->views[middle].region.origin < origin)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void drop_views(fy_opencl_memory *memory, size_t first, size_t end)
{
    if (first == end)
        return;
    for (size_t i = first; i < end; i++)
        fy_cl.ReleaseMemObject(memory->views[i].buffer);
    memmove(memory->views + first, memory->views + end,
            (memory->view_count - end) * sizeof *memory->views);
    memory->view_count -= end - first;
}

static ferry_status add_view(fy_opencl_device *device, fy_opencl_memory *memory, size_t at,
                             fy_cl_region region)
{
    if (memory->view_count == memory->view_capacity) {
        const size_t capacity = 2 * memory->view_capacity + 4;
        fy_opencl_view *views = realloc(memory->views, capacity * sizeof *views);
        if (!views)
            return fy_fail_memory(capacity * sizeof *views, "the records of sub-buffers");
        memory->views = views;
        memory->view_capacity = capacity;
    }
    fy_cl_result result = FY_CL_SUCCESS;
    fy_cl_buffer buffer = fy_cl.CreateSubBuffer(memory->buffer, FY_CL_MEM_READ_WRITE,
                                                FY_CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
    FY_TRY(fy_opencl_check(device, "make a sub-buffer", result));
    memmove(memory->views + at + 1, memory->views + at,
            (memory->view_count++ - at) * sizeof *memory->views);
    memory->views[at] = (fy_opencl_view){region, buffer};
    return FERRY_OK;
}

/* The view runs from `within` to the block's end. */
static ferry_status find_view(fy_opencl_device *device, fy_opencl_memory *memory,
                              fy_cl_region block, size_t within, size_t *at)
{
    const fy_cl_region region = {block.origin + within, block.size - within};
    *at = views_before(memory, region.origin);
    if (*at < memory->view_count && memory->views[*at].region.origin == region.origin) {
        if (memory->views[*at].region.size == region.size)
            return FERRY_OK;
        drop_views(memory, *at, *at + 1); /* a push has resized the block */
    }
    const size_t held =
        views_before(memory, block.origin + block.size) - views_before(memory, block.origin);
    if (within > 0 && held >= MOST_VIEWS_OF_BLOCK)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "kernels were given %d addresses in this block, and each keeps a sub-buffer "
                       "until the block is freed; " USE_AN_OFFSET,
                       MOST_VIEWS_OF_BLOCK);
    return add_view(device, memory, *at, region);
}

static ferry_status set_view(fy_opencl_device *device, fy_opencl_argument argument,
                             fy_opencl_memory *memory, fy_cl_region block, size_t within)
{
    if (within % device->base_align != 0 || within >= block.size)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "the pointer is %zu bytes into its block, and on %s an argument must start "
                       "on a multiple of %zu, before the block's end; " USE_AN_OFFSET,
                       within, device->driver.name, device->base_align);
    size_t at = 0;
    fy_mutex_lock(&lock);
    const ferry_status status = find_view(device, memory, block, within, &at);
    fy_cl_buffer view = status == FERRY_OK ? memory->views[at].buffer : NULL;
    fy_mutex_unlock(&lock);
    FY_TRY(status);
    return fy_opencl_check_set(
        device->driver.name, argument,
        fy_cl.SetKernelArg(argument.kernel, argument.index, sizeof view, (const void *)&view));
}

void fy_opencl_forget(const fy_segment *segment, size_t offset, size_t size)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    fy_opencl_begin();
    fy_mutex_lock(&lock);
    drop_views(memory, views_before(memory, offset), views_before(memory, offset + size));
    fy_mutex_unlock(&lock);
    fy_opencl_end();
}

/* ---- SVM that kernels reach through stored pointers ------------------------------------------ */

bool fy_opencl_share(const fy_segment *segment)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    if (memory->buffer)
        return false;
    fy_mutex_lock(&lock);
    if (!memory->shared) {
        memory->shared = true;
        FY_LIST_PUSH(shared, memory);
        shared_count++;
    }
    fy_mutex_unlock(&lock);
    return true;
}

/* A kernel has one list, which each call replaces. It may take several mirrors, and those may lead
 * to others, so it is told of all that is shared in the context. */
static ferry_status list_shared(fy_opencl_device *device, fy_cl_kernel kernel,
                                const fy_opencl_memory *own)
{
    const size_t size = (shared_count + 1) * sizeof(void *);
    void **pointers = (void **)malloc(size);
    if (!pointers)
        return fy_fail_memory(size, "a kernel's list of allocations");
    size_t count = 0;
    pointers[count++] = own->pointer;
    for (const fy_opencl_memory *each = shared; each; each = each->next)
        if (each != own && each->context == own->context)
            pointers[count++] = each->pointer;
    const fy_cl_result result = fy_cl.SetKernelExecInfo(
        kernel, FY_CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof *pointers, (const void *)pointers);
    free((void *)pointers);
    return fy_opencl_check(device, "tell a kernel what its links lead to", result);
}

void fy_opencl_withdraw(fy_opencl_memory *memory)
{
    fy_mutex_lock(&lock);
    drop_views(memory, 0, memory->view_count);
    free(memory->views);
    if (memory->shared) {
        FY_LIST_REMOVE(shared, memory);
        shared_count--;
    }
    fy_mutex_unlock(&lock);
}

/* ---- Arguments ------------------------------------------------------------------------------- */

static ferry_status require_context(fy_opencl_device *device, fy_cl_kernel kernel)
{
    fy_cl_context context = NULL;
    FY_TRY(fy_opencl_check(
        device, "examine the kernel",
        fy_cl.GetKernelInfo(kernel, FY_CL_KERNEL_CONTEXT, sizeof context, (void *)&context, NULL)));
    if (context == device->cl.context)
        return FERRY_OK;
    return fy_fail(FERRY_ERROR_ARGUMENT,
                   "the kernel is from another context than the memory of %s; build its program "
                   "in ferry_opencl_context(device)",
                   device->driver.name);
}

static ferry_status set_memory(fy_opencl_device *device, fy_opencl_argument argument,
                               const fy_segment *segment, fy_cl_region block, size_t within)
{
    fy_opencl_memory *memory = fy_opencl_memory_of(segment);
    FY_TRY(require_context(device, argument.kernel));
    if (!memory->buffer)
        return fy_opencl_check_set(
            device->driver.name, argument,
            fy_cl.SetKernelArgSVMPointer(argument.kernel, argument.index,
                                         segment->address + block.origin + within));
    if (!memory->pointer)
        return set_view(device, argument, memory, block, within);
    return fy_fail(FERRY_ERROR_ARGUMENT,
                   "%s has no fine-grained SVM, so its pinned memory is a mapped buffer, which no "
                   "kernel may use; give the kernel a block from ferry_alloc, and ferry_copy it",
                   device->driver.name);
}

ferry_status fy_opencl_set_memory(fy_driver *driver, fy_opencl_argument argument,
                                  const fy_segment *segment, size_t offset, size_t size,
                                  size_t within)
{
    FY_TRY(fy_opencl_require_pointer(argument));
    FY_TRY(fy_opencl_check_usable(driver));
    const fy_cl_region block = {offset, size ? size : 1}; /* no buffer is empty */
    fy_opencl_begin();
    const ferry_status status = set_memory(fy_as_opencl(driver), argument, segment, block, within);
    fy_opencl_end();
    return status;
}

ferry_status fy_opencl_set_link(fy_driver *driver, fy_opencl_argument argument,
                                const fy_segment *segment, uint64_t link)
{
    fy_opencl_begin();
    ferry_status status = fy_opencl_check_set(
        driver->name, argument,
        fy_cl.SetKernelArg(argument.kernel, argument.index, sizeof link, &link));
    if (status == FERRY_OK && !driver->offset_links) {
        fy_mutex_lock(&lock);
        status = list_shared(fy_as_opencl(driver), argument.kernel, fy_opencl_memory_of(segment));
        fy_mutex_unlock(&lock);
    }
    fy_opencl_end();
    return status;
}

ferry_status fy_opencl_set_null(fy_opencl_argument argument)
{
    FY_TRY(fy_opencl_require_pointer(argument));
    fy_cl_buffer none = NULL;
    fy_opencl_begin();
    /* Not as an SVM pointer: given NULL, NVIDIA's driver would silently keep the last one. */
    const fy_cl_result result =
        fy_cl.SetKernelArg(argument.kernel, argument.index, sizeof none, (const void *)&none);
    fy_opencl_end();
    return fy_opencl_check_set("opencl", argument, result);
}
