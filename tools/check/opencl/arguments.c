/* Setting the arguments of kernels. */
#include "check/host.h"
#include "check/opencl/kernels.h"

#include <string.h>

static bool is_live_object(const void *address)
{
    const handle known = handle_at(address);
    return known.type == HANDLE_MEMORY && known.references > 0 && known.start == (uintptr_t)address;
}

/* The driver would follow the word as a handle. */
static void check_not_for_memory(kernel *record, cl_uint index, uintptr_t word)
{
    if (may_have_unseen_objects())
        return;
    const bool is_host_pointer = host_block_at(word).kind != HOST_UNKNOWN;
    if (declared(record, index, is_host_pointer && word > UINT32_MAX)->takes != PARAMETER_MEMORY)
        return;
    const handle_type type = handle_at((const void *)word).type;
    if (type == HANDLE_COARSE_SVM || type == HANDLE_FINE_SVM)
        report_error("invalid-pointer", "pass SVM with clSetKernelArgSVMPointer",
                     "clSetKernelArg gives SVM for argument %u of %s, which takes a memory object",
                     index, record->name);
    else
        report_error("host-pointer-on-device",
                     "put the data in a buffer, and pass the address of its cl_mem",
                     "clSetKernelArg gives %s for argument %u of %s, which takes a memory object",
                     is_host_pointer ? "a host pointer" : "host data", index, record->name);
}

/* Returns whether it is a memory object. */
static bool check_value(const char *call, kernel *record, cl_uint index, size_t size,
                        const void *value)
{
    void *word = NULL;
    if (value && is_live_object(value)) {
        report_error("not-a-pointer-variable", "pass the address of the cl_mem, as in &buffer",
                     "clSetKernelArg is given a memory object itself for argument %u of %s", index,
                     record->name);
        return false;
    }
    if (value && size == sizeof word)
        memcpy(&word, value, size);
    if (!word)
        return false;
    if (handle_at(word).type != HANDLE_MEMORY) {
        check_not_for_memory(record, index, (uintptr_t)word);
        return false;
    }
    object_use(call, word);
    return is_accounted_for(word);
}

/* OpenCL has no query for a parameter's size. */
static void report_size(kernel *record, cl_uint index, size_t size)
{
    const char *type = declared(record, index, true)->type;
    report_error("argument-size",
                 "pass a value of the parameter's own type: cl_uint for uint, cl_mem for a pointer",
                 "clSetKernelArg gives %zu bytes for argument %u of %s, which %s%s", size, index,
                 record->name, *type ? "is declared as " : "has another size", type);
}

cl_int clSetKernelArg(cl_kernel object, cl_uint index, size_t size, const void *value)
{
    BEGIN_CALL;
    kernel *record = record_of(call, object);
    if (!record || index >= record->count)
        return judged(call, REAL(clSetKernelArg)(object, index, size, value), 0);
    const bool is_object = check_value(call, record, index, size, value);
    const cl_int status = REAL(clSetKernelArg)(object, index, size, value);
    if (status == CL_INVALID_ARG_SIZE)
        report_size(record, index, size);
    if (status == CL_SUCCESS)
        keep_argument(&record->arguments[index],
                      (argument){is_object ? ARGUMENT_OBJECT : ARGUMENT_BYTES, value, size});
    return judged(call, status, size);
}

cl_int clSetKernelArgSVMPointer(cl_kernel object, cl_uint index, const void *pointer)
{
    BEGIN_CALL;
    kernel *record = record_of(call, object);
    const cl_int status = REAL(clSetKernelArgSVMPointer)(object, index, pointer);
    if (record && status == CL_SUCCESS && index < record->count)
        keep_argument(&record->arguments[index],
                      (argument){ARGUMENT_POINTERS, &pointer, sizeof pointer});
    return judged(call, status, 0);
}

cl_int clSetKernelExecInfo(cl_kernel object, cl_kernel_exec_info what, size_t size,
                           const void *value)
{
    BEGIN_CALL;
    kernel *record = record_of(call, object);
    const cl_int status = REAL(clSetKernelExecInfo)(object, what, size, value);
    if (record && status == CL_SUCCESS && what == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        keep_argument(&record->arguments[record->count],
                      (argument){ARGUMENT_POINTERS, value, size});
    return judged(what == CL_KERNEL_EXEC_INFO_SVM_PTRS ? call : NULL, status, size);
}
