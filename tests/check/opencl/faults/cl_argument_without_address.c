// expect: not-a-pointer-variable
// A buffer is passed where its address is due.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = new_kernel();
    cl_mem out = new_buffer(64);
#ifdef FIXED
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
#else
    CHECK(clSetKernelArg(kernel, 0, sizeof out, out)); // <- here
#endif
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
