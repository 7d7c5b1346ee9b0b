// expect: freed-while-in-flight
// clSVMFree does not wait for the kernel.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = new_kernel();
    void *out = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
#ifdef FIXED
    CHECK(clEnqueueSVMFree(queue, 1, &out, NULL, NULL, 0, NULL, NULL));
#else
    clSVMFree(context, out); // <- here
#endif
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
