// expect: handle-in-struct
// A struct carries a cl_mem to where the kernel has a pointer.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_kernel kernel = build_kernel("struct span { global int *items; long count; };"
                                    "kernel void clear(global struct span *s) { if (s->count) *s->items = 0; }", "clear");
    cl_mem items = new_buffer(64), holder = new_buffer(16);
    struct { cl_mem items; cl_long count; } span = {NULL, 0};
#ifndef FIXED
    span.items = items;
#endif
    CHECK(clEnqueueWriteBuffer(queue, holder, CL_TRUE, 0, sizeof span, &span, 0, NULL, NULL)); // <- here
    CHECK(clSetKernelArg(kernel, 0, sizeof holder, &holder));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    CHECK(clReleaseMemObject(items));
    CHECK(clReleaseMemObject(holder));
    CHECK(clReleaseKernel(kernel));
    return close_device();
}
