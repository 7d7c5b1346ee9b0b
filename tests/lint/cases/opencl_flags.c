// expect: host-pointer-flags
// A host pointer goes with a flag that says what to do with it.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

static cl_mem create(cl_context context, void *data)
{
    return clCreateBuffer(context, data ? CL_MEM_COPY_HOST_PTR : 0, 16, data, NULL);
}

void buffers(cl_context context, cl_mem *out, cl_mem_flags flags, float *given)
{
    float data[4] = {0};
    out[0] = create(context, data);
    out[1] = create(context, NULL);
    out[2] = clCreateBuffer(context, flags, sizeof data, data, NULL);
#ifndef FIXED
    out[3] = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof data, given, NULL);   // <- here
    out[4] = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof data, NULL, NULL); // <- here
#endif
}
