/* Comparing an image with its twin on the device. */
#include "backend/opencl/device.h"
#include "os/error.h"
#include "os/pages.h"

/* A work-group takes one group of the image, and each of its items eight words in a row. */
enum { ITEMS = 64, ITEM_BYTES = 64 };

_Static_assert(FY_CHANGES_GROUP == ITEMS * ITEM_BYTES && FY_CHANGES_HEADER == 256,
               "as the source has them");

/* Each location is two arguments, a segment and an offset, since an offset may not suit a
 * sub-buffer. OpenCL 1.2 has no 64-bit atomics, so the count carries by hand. */
static const char source[] =
    "typedef struct { ulong offset, was, now; } change;\n"
    "typedef union { ulong8 all; ulong each[8]; } words;\n"
    "\n"
    "kernel void ferry_find_changes(global const char *image, ulong image_at,\n"
    "                               global const char *twin, ulong twin_at,\n"
    "                               global char *list, ulong list_at, ulong size, ulong capacity)\n"
    "{\n"
    "    local uint before[65], place;\n"
    "    const uint item = get_local_id(0);\n"
    "    const ulong offset = (ulong)get_global_id(0) * 64;\n"
    "    words now, was;\n"
    "    now.all = was.all = 0;\n"
    "    if (offset < size) {\n"
    "        now.all = *(global const ulong8 *)(image + image_at + offset);\n"
    "        was.all = *(global const ulong8 *)(twin + twin_at + offset);\n"
    "    }\n"
    "    uint changed = 0;\n"
    "    for (uint i = 0; i < 8; i++)\n"
    "        changed += now.each[i] != was.each[i];\n"
    "    before[item + 1] = changed;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (item == 0) {\n"
    "        global uint *count = (global uint *)(list + list_at);\n"
    "        uint total = before[0] = 0;\n"
    "        for (uint i = 1; i <= 64; i++)\n"
    "            before[i] = total += before[i];\n"
    "        place = total ? atomic_add(count, total) : 0;\n"
    "        if (place + total < place)\n"
    "            atomic_inc(count + 1);\n"
    "    }\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (changed == 0 || (ulong)place + before[64] > capacity)\n"
    "        return;\n"
    "    global change *next = (global change *)(list + list_at + 256) + place + before[item];\n"
    "    for (uint i = 0; i < 8; i++)\n"
    "        if (now.each[i] != was.each[i]) {\n"
    "            next->offset = offset + 8 * i;\n"
    "            next->was = was.each[i];\n"
    "            next++->now = now.each[i];\n"
    "        }\n"
    "}\n"
    "\n"
    "kernel void ferry_accept_changes(global char *twin, ulong twin_at,\n"
    "                                 global const char *list, ulong list_at, ulong count)\n"
    "{\n"
    "    if (get_global_id(0) >= count)\n"
    "        return;\n"
    "    global const change *own =\n"
    "        (global const change *)(list + list_at + 256) + get_global_id(0);\n"
    "    *(global ulong *)(twin + twin_at + own->offset) = own->now;\n"
    "}\n";

static const char *const kernel_names[] = {
    [FY_FIND_CHANGES] = "ferry_find_changes", [FY_ACCEPT_CHANGES] = "ferry_accept_changes"};

/* A kernel's parameters are its locations, and then its numbers. */
typedef struct launch {
    fy_opencl_kernel kernel;
    size_t items;
    uint32_t location_count, number_count;
    fy_location locations[3];
    uint64_t numbers[2];
} launch;

static fy_cl_result build_program(fy_opencl_device *device)
{
    const char *text = source;
    fy_cl_result result = FY_CL_SUCCESS;
    fy_cl_program program =
        fy_cl.CreateProgramWithSource(device->cl.context, 1, &text, NULL, &result);
    if (result != FY_CL_SUCCESS)
        return result;
    result = fy_cl.BuildProgram(program, 1, &device->cl.device, "", NULL, NULL);
    if (result == FY_CL_SUCCESS)
        device->program = program;
    else
        fy_cl.ReleaseProgram(program);
    return result;
}

static fy_cl_result make_kernel(fy_opencl_device *device, fy_opencl_kernel which)
{
    fy_cl_result result = device->program ? FY_CL_SUCCESS : build_program(device);
    if (result == FY_CL_SUCCESS && !device->kernels[which])
        device->kernels[which] = fy_cl.CreateKernel(device->program, kernel_names[which], &result);
    return result;
}

static fy_cl_result set_number(fy_cl_kernel kernel, uint32_t index, uint64_t number)
{
    return fy_cl.SetKernelArg(kernel, index, sizeof number, &number);
}

static fy_cl_result set_location(fy_cl_kernel kernel, uint32_t index, fy_location location)
{
    fy_cl_buffer buffer = fy_opencl_memory_of(location.segment)->buffer;
    const fy_cl_result result =
        buffer ? fy_cl.SetKernelArg(kernel, index, sizeof buffer, (const void *)&buffer)
               : fy_cl.SetKernelArgSVMPointer(kernel, index, location.segment->address);
    return result == FY_CL_SUCCESS ? set_number(kernel, index + 1, location.offset) : result;
}

static fy_cl_result enqueue(fy_opencl_device *device, fy_cl_queue queue, const launch *what)
{
    fy_cl_result result = make_kernel(device, what->kernel);
    fy_cl_kernel kernel = device->kernels[what->kernel];
    for (uint32_t i = 0; i < what->location_count && result == FY_CL_SUCCESS; i++)
        result = set_location(kernel, 2 * i, what->locations[i]);
    for (uint32_t i = 0; i < what->number_count && result == FY_CL_SUCCESS; i++)
        result = set_number(kernel, 2 * what->location_count + i, what->numbers[i]);
    if (result != FY_CL_SUCCESS)
        return result;
    const size_t local = ITEMS;
    const size_t global = fy_round_up(what->items, ITEMS);
    return fy_cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

static ferry_status run(fy_driver *driver, const launch *what)
{
    if (what->items == 0)
        return FERRY_OK;
    fy_opencl_device *device = fy_as_opencl(driver);
    fy_cl_queue queue = fy_opencl_begin_command(driver);
    fy_mutex_lock(&device->kernels_lock);
    const fy_cl_result result = enqueue(device, queue, what);
    fy_mutex_unlock(&device->kernels_lock);
    return fy_opencl_end_command(driver, "run the kernel that tracks changes", result);
}

ferry_status fy_opencl_find_changes(fy_driver *driver, fy_location image, fy_location twin,
                                    size_t size, fy_location list, size_t capacity)
{
    if (capacity != (uint32_t)capacity)
        return fy_fail(FERRY_ERROR_ARGUMENT, "%s cannot list %zu changes: the most is 2^32 - 1",
                       driver->name, capacity);
    FY_TRY(driver->backend->fill(driver, list.segment, list.offset, 0, sizeof(uint64_t)));
    return run(driver, &(launch){.kernel = FY_FIND_CHANGES,
                                 .items = size / ITEM_BYTES,
                                 .location_count = 3,
                                 .locations = {image, twin, list},
                                 .number_count = 2,
                                 .numbers = {size, capacity}});
}

ferry_status fy_opencl_accept_changes(fy_driver *driver, fy_location twin, fy_location list,
                                      size_t count)
{
    return run(driver, &(launch){.kernel = FY_ACCEPT_CHANGES,
                                 .items = count,
                                 .location_count = 2,
                                 .locations = {twin, list},
                                 .number_count = 1,
                                 .numbers = {count}});
}
