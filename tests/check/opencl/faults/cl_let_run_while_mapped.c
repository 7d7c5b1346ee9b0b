// expect: used-while-mapped
// A kernel waits for a user event, which is completed before the unmap and not after it.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = new_kernel();
    cl_command_queue io = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem out = new_buffer(64);
    cl_event ready = clCreateUserEvent(context, NULL);
    void *host = clEnqueueMapBuffer(io, out, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 1, &ready, NULL)); // <- here
#ifndef FIXED
    CHECK(clSetUserEventStatus(ready, CL_COMPLETE));
#endif
    CHECK(clEnqueueUnmapMemObject(io, out, host, 0, NULL, NULL));
    CHECK(clFinish(io));
#ifdef FIXED
    CHECK(clSetUserEventStatus(ready, CL_COMPLETE));
#endif
    CHECK(clReleaseEvent(ready));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseCommandQueue(io));
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
