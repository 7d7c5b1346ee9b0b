// expect: host-pointer-on-device
// A host array stands in for a buffer. With build options, a driver need not keep parameter types.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = build_kernel_with("kernel void tag(global int *out, ulong id) { *out = id; }", "tag", "-DUNUSED");
    int *values = calloc(16, sizeof *values);
    cl_mem out = new_buffer(64);
    const cl_ulong id = (uintptr_t)values;
    CHECK(clSetKernelArg(kernel, 1, sizeof id, &id));
#ifdef FIXED
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
#else
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &values)); // <- here
#endif
    free(values);
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
