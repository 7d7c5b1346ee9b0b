/* Kernels, and their launches. */
#include "check/opencl/kernels.h"

#include "check/host.h"

#include <string.h>

kernel *record_of(const char *call, cl_kernel object)
{
    if (!call)
        return NULL;
    const handle known = handle_at(object);
    return known.references > 0 ? known.kernel : NULL;
}

void keep_argument(argument *kept, argument given)
{
    void *bytes = (void *)kept->bytes;
    if (!given.bytes)
        given.size = 0;
    if (kept->size != given.size) {
        own_free(bytes);
        bytes = given.size ? own_alloc(given.size) : NULL;
    }
    if (given.size)
        memcpy(bytes, given.bytes, given.size);
    *kept = (argument){given.kind, bytes, given.size};
}

const parameter *declared(kernel *record, cl_uint index, bool at_any_cost)
{
    inquiry *known = &record->parameters[index];
    const bool tries_harder = at_any_cost && !known->was_rebuilt;
    if (known->declared.takes == PARAMETER_UNKNOWN && (tries_harder || !known->was_asked))
        known->declared = parameter_of(record->object, record->name, index, at_any_cost);
    known->was_asked = true;
    known->was_rebuilt |= at_any_cost;
    return &known->declared;
}

static cl_kernel kernel_made(const char *call, cl_kernel object)
{
    if (!call || !object)
        return object;
    cl_uint count = 0;
    size_t name_size = 0;
    REAL(clGetKernelInfo)(object, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    REAL(clGetKernelInfo)(object, CL_KERNEL_FUNCTION_NAME, 0, NULL, &name_size);
    kernel *record = own_alloc(sizeof *record + (count + 1) * sizeof(argument));
    record->object = object;
    record->count = count;
    record->parameters = own_alloc(count * sizeof *record->parameters);
    record->name = own_alloc(name_size + 1);
    REAL(clGetKernelInfo)(object, CL_KERNEL_FUNCTION_NAME, name_size, record->name, NULL);
    handle_put((handle){.start = (uintptr_t)object, .type = HANDLE_KERNEL, .kernel = record});
    return object;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    cl_kernel object = REAL(clCreateKernel)(program, name, status);
    judged(call, *status, 0);
    return kernel_made(call, object);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *objects,
                                cl_uint *count)
{
    BEGIN_CALL;
    cl_uint own_count = 0;
    count = count ? count : &own_count;
    const cl_int status = REAL(clCreateKernelsInProgram)(program, room, objects, count);
    for (cl_uint i = 0; status == CL_SUCCESS && objects && i < *count && i < room; i++)
        kernel_made(call, objects[i]);
    return status;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *status)
{
    BEGIN_CALL;
    cl_kernel clone = kernel_made(call, REAL(clCloneKernel)(original, status));
    kernel *from = record_of(call, original), *to = record_of(call, clone);
    for (cl_uint i = 0; from && to && i <= to->count; i++)
        keep_argument(&to->arguments[i], from->arguments[i]);
    return clone;
}

cl_int clRetainKernel(cl_kernel object)
{
    BEGIN_CALL;
    if (record_of(call, object))
        handle_retain(object);
    return REAL(clRetainKernel)(object);
}

cl_int clReleaseKernel(cl_kernel object)
{
    BEGIN_CALL;
    kernel *record = record_of(call, object);
    if (record && handle_release(object).references == 1) {
        for (cl_uint i = 0; i <= record->count; i++)
            own_free((void *)record->arguments[i].bytes);
        own_free(record->parameters);
        own_free(record->name);
        own_free(record);
    }
    return REAL(clReleaseKernel)(object);
}

/* ---- Launches -------------------------------------------------------------------------------- */

static bool reaches_pageable(cl_command_queue queue)
{
    cl_device_id device = NULL;
    cl_device_svm_capabilities shared = 0;
    if (REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL) ==
        CL_SUCCESS)
        REAL(clGetDeviceInfo)(device, CL_DEVICE_SVM_CAPABILITIES, sizeof shared, &shared, NULL);
    return shared & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

static bool may_follow(const launch *wanted, size_t index)
{
    kernel *record = wanted->details;
    if (record->source == UNREAD)
        record->source = program_may_follow_pointers(record->object) ? MAY_FOLLOW : CANNOT_FOLLOW;
    return record->source == MAY_FOLLOW &&
           (index == record->count || !declared(record, (cl_uint)index, true)->holds_only_numbers);
}

static void check_kernel(const command *work, cl_kernel object)
{
    kernel *record = record_of(work->call, object);
    if (record)
        check_launch(&(launch){.call = work->call,
                               .kernel = record->name,
                               .queue = work->lane,
                               .arguments = record->arguments,
                               .argument_count = record->count + 1,
                               .reaches_pageable = reaches_pageable(work->queue),
                               .may_follow = may_follow,
                               .details = record});
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel object, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    check_kernel(&work, object);
    return end_command(&work, REAL(clEnqueueNDRangeKernel)(queue, object, dimensions, offset,
                                                           global, local, PASS_EVENTS));
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel object, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    check_kernel(&work, object);
    return end_command(&work, REAL(clEnqueueTask)(queue, object, PASS_EVENTS));
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                             void *block, size_t size, cl_uint count, const cl_mem *objects,
                             const void **slots, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    for (cl_uint i = 0; objects && i < count; i++)
        object_use(call, objects[i]);
    /* The function is the program's, and may act on the work before it being done. */
    if (call) {
        note_queue_done(work.lane);
        note_unchecked(UNCHECKED_ORDER);
    }
    return end_command(&work, REAL(clEnqueueNativeKernel)(queue, function, block, size, count,
                                                          objects, slots, PASS_EVENTS));
}
