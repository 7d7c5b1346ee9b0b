// expect: host-pointer-on-device
// A local array is passed as if the driver would copy it.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = build_kernel_with("kernel void scale(double by, global int *v) { *v *= by; }", "scale", "-DUNUSED");
    cl_int values[4] = {1, 2, 3, 4};
    const cl_double by = 1.5;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof by, &by));
#ifdef FIXED
    CHECK(clSetKernelArg(kernel, 1, sizeof buffer, &buffer));
#else
    CHECK(clSetKernelArg(kernel, 1, sizeof buffer, values)); // <- here
#endif
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
