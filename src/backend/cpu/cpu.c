#include "backend/cpu/cpu.h"

#include "backend/cpu/changes.h"
#include "os/error.h"
#include "os/machine.h"
#include "os/pages.h"

#include <stdlib.h>

#define NAME "cpu"
#define MODEL "host processor"

static size_t cpu_list(ferry_device_entry *entries, size_t capacity)
{
    if (capacity > 0)
        *entries =
            (ferry_device_entry){.name = NAME, .model = MODEL, .memory_bytes = fy_memory_total()};
    return 1;
}

static ferry_status cpu_open(int index, fy_driver **driver)
{
    if (index != 0)
        return fy_fail(FERRY_ERROR_NO_DEVICE, "there is no device cpu:%d, only \"cpu\"", index);
    *driver = malloc(sizeof **driver);
    if (!*driver)
        return fy_fail_memory(sizeof **driver, "a device's record");
    **driver = (fy_driver){.backend = &fy_cpu_backend,
                           .name = NAME,
                           .model = MODEL,
                           .one_queue = true,
                           .host_addressable = true};
    return FERRY_OK;
}

static void cpu_close(fy_driver *driver)
{
    free(driver);
}

static ferry_status cpu_ready(fy_driver *driver)
{
    (void)driver;
    return FERRY_OK;
}

static void cpu_leave(fy_driver *driver)
{
    (void)driver;
}

/* Whole pages of its own, so that the address map can tell them from the program's. */
static ferry_status cpu_allocate(fy_driver *driver, fy_segment *segment)
{
    segment->address = fy_pages_allocate(segment->size);
    segment->native = (uintptr_t)segment->address;
    return segment->address ? FERRY_OK : fy_fail_segment(driver, segment);
}

static uint64_t cpu_free_bytes(fy_driver *driver)
{
    (void)driver;
    return fy_memory_free();
}

static void cpu_free(fy_driver *driver, const fy_segment *segment)
{
    (void)driver;
    fy_pages_free(segment->address, segment->size);
}

static ferry_status cpu_upload(fy_driver *driver, const fy_segment *to, size_t offset,
                               const void *host, size_t size)
{
    (void)driver;
    memcpy(to->address + offset, host, size);
    return FERRY_OK;
}

static ferry_status cpu_download(fy_driver *driver, const fy_segment *from, size_t offset,
                                 void *host, size_t size)
{
    (void)driver;
    memcpy(host, from->address + offset, size);
    return FERRY_OK;
}

static ferry_status cpu_copy(fy_driver *driver, const fy_segment *to, size_t to_offset,
                             const fy_segment *from, size_t from_offset, size_t size)
{
    return cpu_upload(driver, to, to_offset, from->address + from_offset, size);
}

static ferry_status cpu_fill(fy_driver *driver, const fy_segment *to, size_t offset,
                             unsigned char value, size_t size)
{
    (void)driver;
    memset(to->address + offset, value, size);
    return FERRY_OK;
}

/* A fence holds nothing, so any address that is not NULL will do. */
static ferry_status cpu_fence_record(fy_driver *driver, fy_fence **fence)
{
    *fence = (fy_fence *)driver;
    return FERRY_OK;
}

static ferry_status cpu_fence_wait(fy_driver *driver, fy_fence *fence)
{
    (void)driver;
    (void)fence;
    return FERRY_OK;
}

static void cpu_fence_destroy(fy_driver *driver, fy_fence *fence)
{
    (void)driver;
    (void)fence;
}

const fy_backend fy_cpu_backend = {
    .kind = "cpu",
    .worth_staging = 16 * FY_MIB,
    .worth_streaming = 16 * FY_MIB,
    .open = cpu_open,
    .close = cpu_close,
    .list = cpu_list,
    .check = cpu_ready,
    .enter = cpu_ready,
    .leave = cpu_leave,
    .allocate = cpu_allocate,
    .free_bytes = cpu_free_bytes,
    .free = cpu_free,
    .order = cpu_ready,
    .upload = cpu_upload,
    .download = cpu_download,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .find_changes = fy_cpu_find_changes,
    .accept_changes = fy_cpu_accept_changes,
    .finish = cpu_ready,
    .fence_record = cpu_fence_record,
    .fence_wait = cpu_fence_wait,
    .fence_destroy = cpu_fence_destroy,
};
