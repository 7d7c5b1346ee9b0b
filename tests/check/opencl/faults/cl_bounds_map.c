// expect: copy-out-of-bounds
// A map has an offset, and still the whole size.
#include "../device.h"

int main(void)
{
    open_device(0);
#ifdef FIXED
    const size_t size = 64 - 16;
#else
    const size_t size = 64;
#endif
    cl_mem buffer = new_buffer(64);
    void *host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 16, size, 0, NULL, NULL, NULL); // <- here
    if (host)
        CHECK(clEnqueueUnmapMemObject(queue, buffer, host, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
    return close_device();
}
