// expect: used-while-mapped
// A kernel is given coarse-grained memory that the host still has.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = new_kernel();
    void *out = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, out, 64, 0, NULL, NULL));
#ifdef FIXED
    CHECK(clEnqueueSVMUnmap(queue, out, 0, NULL, NULL));
#endif
    CHECK(clSetKernelArgSVMPointer(kernel, 0, out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL)); // <- here
    CHECK(clFinish(queue));
    clSVMFree(context, out);
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
