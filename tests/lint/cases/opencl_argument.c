// expect: not-a-pointer-variable
// A kernel's argument is given by its address, even when it is a handle.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#define SET(index, argument) clSetKernelArg(kernel, index, sizeof(cl_mem), (void *)(argument))

void set(cl_kernel kernel, cl_mem buffer, cl_mem *several)
{
    SET(0, &buffer);
    SET(1, several + 1);
    SET(2, NULL);
#ifndef FIXED
    SET(0, buffer);     // <- here
    SET(1, several[1]); // <- here
#endif
}
