// expect: leak
// A kernel does not own the buffers that are its arguments.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

void run(cl_context context, cl_command_queue queue, cl_kernel kernel, size_t rounds)
{
    cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL); // <- here
    for (size_t i = 0; i < rounds; i++) {
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &rounds, NULL, 0, NULL, NULL);
    }
    clReleaseKernel(kernel);
#ifdef FIXED
    clReleaseMemObject(buffer);
#endif
}
