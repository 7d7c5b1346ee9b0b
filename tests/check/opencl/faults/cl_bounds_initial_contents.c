// expect: copy-out-of-bounds
// A buffer is made from an array that is smaller than it.
#include "../device.h"

int main(void)
{
    open_device(0);
    const size_t size = 16 * sizeof(cl_int);
#ifdef FIXED
    void *values = calloc(size, 1);
#else
    void *values = calloc(16, 1);
#endif
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, NULL); // <- here
    free(values);
    CHECK(clReleaseMemObject(buffer));
    return close_device();
}
