// expect: not-a-pointer-variable
// A kernel's argument is given by its address, even when it is a handle.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#define SET(index, argument) clSetKernelArg(kernel, index, sizeof(cl_mem), (void *)(argument))

static void set_first(cl_kernel kernel, const void *argument)
{
    clSetKernelArg(kernel, 0, sizeof(cl_mem), argument);
}

void set(cl_kernel kernel, cl_mem buffer, cl_mem *several, int count)
{
    set_first(kernel, &buffer);
    SET(0, &buffer);
    SET(1, several + 1);
    SET(2, NULL);
#ifndef FIXED
    SET(0, buffer);     // <- here
    SET(1, several[1]); // <- here
    SET(3, (size_t)count);     // <- here
    set_first(kernel, buffer); // <- here
#endif
}
