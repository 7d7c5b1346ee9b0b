// expect: copy-out-of-bounds
// A write to a sub-buffer has the size of its parent.
#include "../device.h"

int main(void)
{
    open_device(0);
    static const char zeros[1024];
    const cl_buffer_region half = {0, sizeof zeros / 2};
    cl_mem whole = new_buffer(sizeof zeros);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);
    CHECK(clReleaseMemObject(whole));
#ifdef FIXED
    const size_t size = half.size;
#else
    const size_t size = sizeof zeros;
#endif
    CHECK(clEnqueueWriteBuffer(queue, part, CL_TRUE, 0, size, zeros, 0, NULL, NULL)); // <- here
    CHECK(clReleaseMemObject(part));
    return close_device();
}
