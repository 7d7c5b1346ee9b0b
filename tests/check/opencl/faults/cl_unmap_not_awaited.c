// expect: used-while-mapped
// A kernel does not wait for an unmap on another queue.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = new_kernel();
    cl_command_queue io = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem out = new_buffer(64);
    cl_event unmapped;
    void *host = clEnqueueMapBuffer(io, out, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
    CHECK(clEnqueueUnmapMemObject(io, out, host, 0, NULL, &unmapped));
    CHECK(clFlush(io));
#ifdef FIXED
    CHECK(clEnqueueBarrierWithWaitList(queue, 1, &unmapped, NULL));
#endif
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL)); // <- here
    CHECK(clReleaseEvent(unmapped));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseCommandQueue(io));
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
