/* Listing, opening, attaching and closing CUDA devices. */
#include "backend/cuda/device.h"
#include "os/error.h"

#include <stdio.h>
#include <stdlib.h>

#define NAME_FORMAT "cuda:%u"

static void describe(int index, ferry_device_entry *entry)
{
    *entry = (ferry_device_entry){0};
    (void)snprintf(entry->name, sizeof entry->name, NAME_FORMAT, (unsigned)index);
    fy_cu_device handle = 0;
    size_t bytes = 0;
    if (fy_cu.DeviceGet(&handle, index) == FY_CUDA_SUCCESS &&
        fy_cu.DeviceGetName(entry->model, sizeof entry->model, handle) == FY_CUDA_SUCCESS &&
        fy_cu.DeviceTotalMem(&bytes, handle) == FY_CUDA_SUCCESS)
        entry->memory_bytes = bytes;
}

size_t fy_cuda_list(ferry_device_entry *entries, size_t capacity)
{
    int count = 0;
    if (fy_cuda_load() != FERRY_OK || fy_cu.DeviceGetCount(&count) != FY_CUDA_SUCCESS)
        return 0;
    for (int index = 0; index < count && (size_t)index < capacity; index++)
        describe(index, &entries[index]);
    return (size_t)count;
}

static ferry_status check(fy_cuda_device *device, fy_cu_result result)
{
    return fy_cuda_check(device, "open", result);
}

static ferry_status retain_primary(fy_cuda_device *device, fy_cu_context *context)
{
    FY_TRY(check(device, fy_cu.DevicePrimaryCtxRetain(context, device->handle)));
    device->retains_primary = true;
    return FERRY_OK;
}

static ferry_status use_primary_context(fy_cuda_device *device, int index)
{
    int count = 0;
    FY_TRY(check(device, fy_cu.DeviceGetCount(&count)));
    if (index >= count)
        return fy_fail(FERRY_ERROR_NO_DEVICE,
                       "there is no device cuda:%d: the driver has %d, numbered from 0", index,
                       count);
    FY_TRY(check(device, fy_cu.DeviceGet(&device->handle, index)));
    return retain_primary(device, &device->context);
}

static ferry_status use_context(fy_cuda_device *device, fy_cu_context context)
{
    FY_TRY(check(device, fy_cu.CtxPushCurrent(context)));
    const fy_cu_result result = fy_cu.CtxGetDevice(&device->handle);
    fy_cu.CtxPopCurrent(&device->context);
    FY_TRY(check(device, result));

    /* Holding the primary context keeps its handle good through a reset. If it is not active then
     * it is not the stream's, and holding it would only make a second context. */
    unsigned flags = 0;
    int active = 0;
    FY_TRY(check(device, fy_cu.DevicePrimaryCtxGetState(device->handle, &flags, &active)));
    fy_cu_context primary = NULL;
    return active ? retain_primary(device, &primary) : FERRY_OK;
}

/* As in the runtime, a default stream is the current context's, or else device 0's. */
static ferry_status use_context_of_stream(fy_cuda_device *device)
{
    fy_cu_stream stream = device->program_stream;
    fy_cu_context context = NULL;
    FY_TRY(check(device, fy_cuda_is_default_stream(stream) ? fy_cu.CtxGetCurrent(&context)
                                                           : fy_cu.StreamGetCtx(stream, &context)));
    return context ? use_context(device, context) : use_primary_context(device, 0);
}

static ferry_status identify(fy_cuda_device *device)
{
    fy_driver *driver = &device->driver;
    (void)snprintf(driver->name, sizeof driver->name, NAME_FORMAT, (unsigned)device->handle);
    driver->index = device->handle;
    int unified = 0;
    FY_TRY(check(device, fy_cu.DeviceGetAttribute(
                             &unified, FY_CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, device->handle)));
    driver->revocable = device->unified = unified != 0;
    FY_TRY(check(device, fy_cu.CtxGetId(device->context, &device->context_id)));
    device->has_context_id = true;
    return check(device, fy_cu.DeviceGetName(driver->model, sizeof driver->model, device->handle));
}

/* The per-thread stream would be a different one on each of our helper threads, so it cannot carry
 * the copies as other attached streams do. */
static ferry_status choose_copy_stream(fy_cuda_device *device)
{
    if (device->program_stream == FY_CU_STREAM_PER_THREAD) {
        device->home_thread = fy_cuda_thread_number();
        FY_TRY(check(device, fy_cu.EventCreate(&device->legacy_event, FY_CU_EVENT_DISABLE_TIMING)));
    } else if (device->driver.attached) {
        device->copy_stream = device->program_stream;
        device->driver.one_queue = true;
        return FERRY_OK;
    }
    return check(device, fy_cu.StreamCreate(&device->copy_stream, FY_CU_STREAM_NON_BLOCKING));
}

/* A green context, a share of a card's processors, may be current to only one thread. The legacy
 * stream stands for the current context, which is the device's. */
static ferry_status look_for_green_context(fy_cuda_device *device)
{
    fy_cu_green_context green = NULL;
    if (device->driver.attached && fy_cu.StreamGetGreenCtx)
        FY_TRY(check(device, fy_cu.StreamGetGreenCtx(FY_CU_STREAM_LEGACY, &green)));
    device->driver.one_thread = green != NULL;
    return FERRY_OK;
}

static ferry_status set_up(fy_cuda_device *device, int index)
{
    FY_TRY(device->driver.attached ? use_context_of_stream(device)
                                   : use_primary_context(device, index));
    FY_TRY(identify(device));
    FY_TRY(fy_cuda_enter(&device->driver));
    ferry_status status = look_for_green_context(device);
    if (status == FERRY_OK)
        status = choose_copy_stream(device);
    fy_cuda_leave(&device->driver);
    return status;
}

/* Attaches to `stream`, or opens device `index` if that is NULL. */
static ferry_status create(int index, fy_cu_stream stream, fy_driver **driver)
{
    FY_TRY(fy_cuda_load());
    fy_cuda_device *device = calloc(1, sizeof *device);
    if (!device)
        return fy_fail_memory(sizeof *device, "a device's record");
    device->driver =
        (fy_driver){.backend = &fy_cuda_backend, .name = "cuda", .attached = stream != NULL};
    fy_mutex_init(&device->module_lock);
    device->program_stream = stream ? stream : FY_CU_STREAM_LEGACY;
    const ferry_status status = set_up(device, index);
    if (status == FERRY_OK)
        *driver = &device->driver;
    else
        fy_cuda_close(&device->driver);
    return status;
}

ferry_status fy_cuda_open(int index, fy_driver **driver)
{
    return create(index, NULL, driver);
}

ferry_status fy_cuda_attach(struct CUstream_st *stream, fy_driver **driver)
{
    return create(0, stream ? stream : FY_CU_STREAM_LEGACY, driver);
}

struct CUstream_st *fy_cuda_stream(fy_driver *driver)
{
    const fy_cuda_device *device = fy_as_cuda(driver);
    return driver->attached ? device->program_stream : device->copy_stream;
}

/* A reset leaves our hold on the primary context, but the last release destroys whatever context
 * there is by then. If that is a new one, the program may count on it with no hold of its own. */
static bool has_successor(const fy_cuda_device *device)
{
    unsigned long long id = 0;
    return device->has_context_id && atomic_load(&device->lost) != FY_CUDA_SUCCESS &&
           fy_cu.CtxGetId(device->context, &id) == FY_CUDA_SUCCESS && id != device->context_id;
}

void fy_cuda_close(fy_driver *driver)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    if (device->has_context_id && fy_cuda_push(device) == FY_CUDA_SUCCESS) {
        if (device->module)
            fy_cu.ModuleUnload(device->module);
        if (device->legacy_event)
            fy_cu.EventDestroy(device->legacy_event);
        if (device->copy_stream && device->copy_stream != device->program_stream)
            fy_cu.StreamDestroy(device->copy_stream);
        fy_cuda_pop();
    }
    if (device->retains_primary && !has_successor(device))
        fy_cu.DevicePrimaryCtxRelease(device->handle);
    fy_revoked_drivers -= atomic_load(&driver->revoked);
    free(device);
}
