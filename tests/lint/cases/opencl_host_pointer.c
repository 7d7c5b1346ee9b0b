// expect: host-pointer-on-device
// A kernel's argument is host memory, where it should be a buffer.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdlib.h>

void set(cl_kernel kernel, cl_mem buffer)
{
    float *host = malloc(64);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, 4 * sizeof *host, host);
#ifndef FIXED
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &host); // <- here
    clSetKernelArg(kernel, 0, sizeof(cl_mem), host);  // <- here
    clSetKernelArgSVMPointer(kernel, 0, host);        // <- here
#endif
    free(host);
}
