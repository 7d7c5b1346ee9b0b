// expect: used-while-mapped
// The third row of a rectangle is mapped. The gap before it may be.
#include "../device.h"

int main(void)
{
    open_device(0);
#ifdef FIXED
    const size_t offset = 112;
#else
    const size_t offset = 128;
#endif
    static const char tile[16 * 4];
    const size_t origin[3] = {0}, extent[3] = {16, 4, 1};
    cl_mem buffer = new_buffer(256);
    void *host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, offset, 16, 0, NULL, NULL, NULL);
    CHECK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, origin, origin, extent, 64, 0, 0, 0, tile, 0, NULL, NULL)); // <- here
    CHECK(clEnqueueUnmapMemObject(queue, buffer, host, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
    return close_device();
}
