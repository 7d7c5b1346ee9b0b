// expect: sizeof-pointer
// A handle is passed by its own size, and an array by the size of its elements.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

void upload(cl_context context, cl_command_queue queue, cl_kernel kernel, cl_mem *buffers,
            float *items)
{
    cl_mem buffer = clCreateBuffer(context, 0, 16 * sizeof *items, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), buffers);
    clSetKernelArg(kernel, 2, sizeof buffers[1], buffers + 1);
    clSetKernelArg(kernel, 3, sizeof(void *), &buffer);
#ifndef FIXED
    clCreateBuffer(context, 0, sizeof items, NULL, NULL);                                 // <- here
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof(items), items, 0, NULL, NULL); // <- here
    clSetKernelArg(kernel, 4, sizeof items, items);                                       // <- here
#endif
    clReleaseMemObject(buffer);
}
