/* Listing, opening, attaching and closing OpenCL devices. */
#include "backend/opencl/device.h"
#include "os/error.h"
#include "os/lock.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME_FORMAT "opencl:%d"

/* Devices that are opened on one card share a context, which on a GPU is dear to make and keep.
 * Each holds a reference of its own. */
static fy_mutex contexts_lock = FY_MUTEX_INIT;
static struct {
    fy_cl_context context;
    size_t users;
} contexts[FY_OPENCL_MOST_DEVICES];

static int count_devices(void)
{
    int count = 0;
    while (fy_opencl_device_at(count))
        count++;
    return count;
}

static void describe(int index, ferry_device_entry *entry)
{
    fy_cl_device handle = fy_opencl_device_at(index);
    *entry = (ferry_device_entry){.memory_bytes =
                                      fy_opencl_number(handle, FY_CL_DEVICE_GLOBAL_MEM_SIZE)};
    (void)snprintf(entry->name, sizeof entry->name, NAME_FORMAT, index % FY_OPENCL_MOST_DEVICES);
    fy_opencl_text(handle, FY_CL_DEVICE_NAME, entry->model, sizeof entry->model);
}

size_t fy_opencl_list(ferry_device_entry *entries, size_t capacity)
{
    const int count = fy_opencl_load() == FERRY_OK ? count_devices() : 0;
    for (int index = 0; index < count && (size_t)index < capacity; index++)
        describe(index, &entries[index]);
    return (size_t)count;
}

/* ---- What a device can do -------------------------------------------------------------------- */

static ferry_status check(fy_opencl_device *device, fy_cl_result result)
{
    return fy_opencl_check(device, "describe itself", result);
}

static ferry_status require_version(fy_opencl_device *device)
{
    char version[sizeof "OpenCL 1.1"];
    FY_TRY(check(device,
                 fy_opencl_text(device->cl.device, FY_CL_DEVICE_VERSION, version, sizeof version)));
    if (strcmp(version, "OpenCL 1.0") != 0 && strcmp(version, "OpenCL 1.1") != 0)
        return FERRY_OK;
    return fy_fail(FERRY_ERROR_NO_DRIVER, "%s has %s, and ferry needs OpenCL 1.2 or later",
                   device->driver.name, version);
}

static ferry_status choose_links(fy_driver *driver, bool has_addresses)
{
    const char *setting = getenv("FERRY_OPENCL_LINKS");
    if (!setting || !*setting)
        setting = has_addresses ? "address" : "offset";
    driver->offset_links = strcmp(setting, "offset") == 0;
    if (!driver->offset_links && strcmp(setting, "address") != 0)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "FERRY_OPENCL_LINKS is \"%.100s\", and must be \"offset\" or \"address\"",
                       setting);
    if (!driver->offset_links && !has_addresses)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "FERRY_OPENCL_LINKS is \"address\", but %s has no shared virtual memory "
                       "with addresses as wide as the host's",
                       driver->name);
    return FERRY_OK;
}

static ferry_status read_limits(fy_opencl_device *device, uint64_t address_bits)
{
    fy_cl_device handle = device->cl.device;
    uint64_t align_bits = 0;
    uint64_t claimed = 0;
    FY_TRY(check(device,
                 fy_opencl_read_number(handle, FY_CL_DEVICE_MEM_BASE_ADDR_ALIGN, &align_bits)));
    FY_TRY(check(device, fy_opencl_read_number(handle, FY_CL_DEVICE_MAX_MEM_ALLOC_SIZE, &claimed)));
    device->base_align = 1;
    while (device->base_align * CHAR_BIT < align_bits)
        device->base_align *= 2;
    device->driver.block_align = device->driver.offset_links ? device->base_align : 0;

    /* Offsets into a buffer must fit a pointer on both sides. */
    const uint64_t reach = address_bits < sizeof(void *) * CHAR_BIT ? UINT32_MAX : PTRDIFF_MAX;
    device->driver.largest_segment = (size_t)(claimed < reach ? claimed : reach);
    return FERRY_OK;
}

static ferry_status identify(fy_opencl_device *device, int index)
{
    fy_driver *driver = &device->driver;
    fy_cl_device handle = device->cl.device;
    driver->index = index;
    (void)snprintf(driver->name, sizeof driver->name, NAME_FORMAT, index % FY_OPENCL_MOST_DEVICES);
    FY_TRY(check(device,
                 fy_opencl_text(handle, FY_CL_DEVICE_NAME, driver->model, sizeof driver->model)));
    FY_TRY(require_version(device));

    uint64_t address_bits = 0;
    fy_cl_flags svm = 0;
    FY_TRY(check(device, fy_opencl_read_number(handle, FY_CL_DEVICE_ADDRESS_BITS, &address_bits)));
    if (address_bits == sizeof(void *) * CHAR_BIT)
        FY_TRY(check(device, fy_opencl_read_svm(handle, &svm)));
    FY_TRY(choose_links(driver, svm & FY_CL_DEVICE_SVM_COARSE_GRAIN_BUFFER));
    device->fine_grained = svm & FY_CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    return read_limits(device, address_bits);
}

/* ---- Opening --------------------------------------------------------------------------------- */

static ferry_status join_context(fy_opencl_device *device, int index)
{
    fy_cl_platform platform = NULL;
    FY_TRY(check(device, fy_cl.GetDeviceInfo(device->cl.device, FY_CL_DEVICE_PLATFORM,
                                             sizeof platform, (void *)&platform, NULL)));
    const intptr_t properties[] = {FY_CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    fy_cl_result result = FY_CL_SUCCESS;
    fy_mutex_lock(&contexts_lock);
    if (contexts[index].users > 0)
        result = fy_cl.RetainContext(contexts[index].context);
    else
        contexts[index].context =
            fy_cl.CreateContext(properties, 1, &device->cl.device, NULL, NULL, &result);
    if (result == FY_CL_SUCCESS) {
        contexts[index].users++;
        device->cl.context = contexts[index].context;
    }
    fy_mutex_unlock(&contexts_lock);
    return fy_opencl_check(device, "make a context", result);
}

static void leave_context(const fy_opencl_device *device)
{
    const int index = device->driver.index;
    fy_mutex_lock(&contexts_lock);
    if (contexts[index].context == device->cl.context)
        contexts[index].users--;
    fy_mutex_unlock(&contexts_lock);
}

void fy_opencl_stop_sharing_context(const fy_opencl_device *device)
{
    const int index = device->driver.index;
    fy_mutex_lock(&contexts_lock);
    if (contexts[index].context == device->cl.context) {
        contexts[index].context = NULL;
        contexts[index].users = 0;
    }
    fy_mutex_unlock(&contexts_lock);
}

static ferry_status make_queue(fy_opencl_device *device, fy_cl_queue *queue)
{
    fy_cl_result result = FY_CL_SUCCESS;
    *queue = fy_cl.CreateCommandQueue(device->cl.context, device->cl.device, 0, &result);
    return fy_opencl_check(device, "make a queue", result);
}

static ferry_status use_own_queue(fy_opencl_device *device, int index)
{
    if (!(device->cl.device = fy_opencl_device_at(index)))
        return fy_fail(FERRY_ERROR_NO_DEVICE,
                       "there is no device " NAME_FORMAT ": the drivers have %d, numbered from 0",
                       index, count_devices());
    FY_TRY(identify(device, index));
    FY_TRY(join_context(device, index));
    return make_queue(device, &device->cl.queue);
}

/* NULL for a whole device. */
static fy_cl_device parent_of(fy_cl_device handle)
{
    fy_cl_device parent = NULL;
    (void)fy_cl.GetDeviceInfo(handle, FY_CL_DEVICE_PARENT_DEVICE, sizeof parent, (void *)&parent,
                              NULL);
    return parent;
}

/* A sub-device has the number of the whole. -1 if it is not listed. */
static int index_of(fy_cl_device handle)
{
    for (; handle; handle = parent_of(handle))
        for (int index = 0; fy_opencl_device_at(index); index++)
            if (fy_opencl_device_at(index) == handle)
                return index;
    return -1;
}

static ferry_status ask_queue(fy_cl_queue queue, fy_cl_enum question, void *answer, size_t size)
{
    const fy_cl_result result = fy_cl.GetCommandQueueInfo(queue, question, size, answer, NULL);
    return result == FY_CL_SUCCESS ? FERRY_OK
                                   : fy_opencl_fail("opencl", "examine the queue", result);
}

static ferry_status use_queue(fy_opencl_device *device, fy_cl_queue queue)
{
    fy_cl_flags properties = 0;
    FY_TRY(ask_queue(queue, FY_CL_QUEUE_PROPERTIES, &properties, sizeof properties));
    if (properties & FY_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "the queue is out of order, so copies could overtake kernels; make it "
                       "without CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
    fy_opencl_handles *cl = &device->cl;
    FY_TRY(ask_queue(queue, FY_CL_QUEUE_DEVICE, (void *)&cl->device, sizeof cl->device));
    const int index = index_of(cl->device);
    if (index < 0)
        return fy_fail(FERRY_ERROR_NO_DEVICE,
                       "the queue's device is not a GPU, accelerator or CPU that OpenCL lists");
    FY_TRY(identify(device, index));
    fy_cl_context context = NULL;
    FY_TRY(ask_queue(queue, FY_CL_QUEUE_CONTEXT, (void *)&context, sizeof context));
    FY_TRY(fy_opencl_check(device, "retain the queue's context", fy_cl.RetainContext(context)));
    cl->context = context;
    FY_TRY(fy_opencl_check(device, "retain the queue", fy_cl.RetainCommandQueue(queue)));
    cl->queue = queue;
    return FERRY_OK;
}

/* Attaches to `queue`, or opens device `index` if that is NULL. */
static ferry_status create(int index, fy_cl_queue queue, fy_driver **driver)
{
    FY_TRY(fy_opencl_load());
    fy_opencl_device *device = calloc(1, sizeof *device);
    if (!device)
        return fy_fail_memory(sizeof *device, "a device's record");
    device->driver =
        (fy_driver){.backend = &fy_opencl_backend, .attached = queue != NULL, .one_queue = true};
    fy_mutex_init(&device->retired_lock);
    fy_mutex_init(&device->kernels_lock);
    fy_opencl_begin();
    ferry_status status = queue ? use_queue(device, queue) : use_own_queue(device, index);
    if (status == FERRY_OK)
        status = make_queue(device, &device->side_queue);
    fy_opencl_end();
    device->driver.context = device->cl.context;
    if (status == FERRY_OK)
        *driver = &device->driver;
    else
        fy_opencl_close(&device->driver);
    return status;
}

ferry_status fy_opencl_open(int index, fy_driver **driver)
{
    return create(index, NULL, driver);
}

ferry_status fy_opencl_attach(fy_cl_queue queue, fy_driver **driver)
{
    return queue ? create(0, queue, driver) : fy_fail(FERRY_ERROR_ARGUMENT, "the queue is NULL");
}

const fy_opencl_handles *fy_opencl_handles_of(fy_driver *driver)
{
    return &fy_as_opencl(driver)->cl;
}

void fy_opencl_close(fy_driver *driver)
{
    fy_opencl_device *device = fy_as_opencl(driver);
    fy_opencl_begin();
    if (device->retired) {
        (void)fy_opencl_drain(device);
        fy_opencl_free_retired(device, true);
    }
    for (size_t i = 0; i < FY_OPENCL_KERNELS; i++)
        if (device->kernels[i])
            fy_cl.ReleaseKernel(device->kernels[i]);
    if (device->program)
        fy_cl.ReleaseProgram(device->program);
    if (device->side_queue)
        fy_cl.ReleaseCommandQueue(device->side_queue);
    if (device->cl.queue)
        fy_cl.ReleaseCommandQueue(device->cl.queue);
    if (device->cl.context && !driver->attached)
        leave_context(device);
    if (device->cl.context)
        fy_cl.ReleaseContext(device->cl.context);
    fy_opencl_end();
    free(device);
}
