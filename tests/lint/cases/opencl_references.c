// expect: double-free
// A buffer is released once for its creation and once for each retain.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

void share(cl_mem buffer);

void releases(cl_context context, cl_mem given)
{
    cl_int status;
    cl_mem counted = clCreateBuffer(context, 0, 64, NULL, &status);
    if (status != CL_SUCCESS)
        return;
    cl_mem shared = clCreateBuffer(context, 0, 64, NULL, NULL);
    clRetainMemObject(counted);
    share(shared);
    for (int i = 0; i < 2; i++) {
        clReleaseMemObject(given);
        clReleaseMemObject(shared);
        clReleaseMemObject(counted);
    }
#ifndef FIXED
    clReleaseMemObject(counted); // <- here
#endif
}
