// expect: use-after-free
// A cloned kernel has the original's argument, which is then released.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel original = new_kernel();
    cl_mem before = new_buffer(4), after = new_buffer(4);
    CHECK(clSetKernelArg(original, 0, sizeof(cl_mem), &before));
    cl_kernel clone = clCloneKernel(original, NULL);
    CHECK(clReleaseKernel(original));
    CHECK(clReleaseMemObject(before));
#ifdef FIXED
    CHECK(clSetKernelArg(clone, 0, sizeof(cl_mem), &after));
#endif
    CHECK(clEnqueueNDRangeKernel(queue, clone, 1, NULL, &one, NULL, 0, NULL, NULL)); // <- here
    CHECK(clReleaseMemObject(after));
    CHECK(clReleaseKernel(clone));
    return close_device();
}
