/* Questions whose answer may not fit. A program may try a small space first, and a question that
 * fails for another reason has its answer in that. */
#include "check/opencl/adapter.h"

#include <stdio.h>

void check_answer_fits(const char *call, size_t size, size_t needed)
{
    char cause[64];
    snprintf(cause, sizeof cause, "the answer takes %zu bytes", needed);
    if (needed > size)
        note_refusal(&(refusal){.call = call,
                                .code = CL_INVALID_VALUE,
                                .cause = cause,
                                .cure = "use the query's own type, or first ask for the size",
                                .may_be_expected = true,
                                .size = size});
}

#define DEFINE_QUERY(name, type)                                                     \
    cl_int name(type object, cl_uint what, size_t size, void *value, size_t *needed) \
    {                                                                                \
        BEGIN_CALL;                                                                  \
        return ASK(name, object, what);                                              \
    }

#define DEFINE_QUERY_ON_DEVICE(name, type)                                            \
    cl_int name(type object, cl_device_id on, cl_uint what, size_t size, void *value, \
                size_t *needed)                                                       \
    {                                                                                 \
        BEGIN_CALL;                                                                   \
        return ASK(name, object, on, what);                                           \
    }

DEFINE_QUERY(clGetContextInfo, cl_context)
DEFINE_QUERY(clGetDeviceInfo, cl_device_id)
DEFINE_QUERY(clGetImageInfo, cl_mem)
DEFINE_QUERY(clGetKernelInfo, cl_kernel)
DEFINE_QUERY(clGetMemObjectInfo, cl_mem)
DEFINE_QUERY(clGetProgramInfo, cl_program)
DEFINE_QUERY_ON_DEVICE(clGetKernelWorkGroupInfo, cl_kernel)
DEFINE_QUERY_ON_DEVICE(clGetProgramBuildInfo, cl_program)
