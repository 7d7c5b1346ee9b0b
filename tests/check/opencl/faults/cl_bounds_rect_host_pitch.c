// expect: copy-out-of-bounds
// A tile on the host is given the pitch of the whole picture.
#include "../device.h"

int main(void)
{
    open_device(0);
    const size_t at[3] = {0}, size[3] = {16, 4, 1}, row = 64;
#ifdef FIXED
    const size_t pitch = 0;
#else
    const size_t pitch = row;
#endif
    char *tile = calloc(size[0], size[1]);
    cl_mem picture = new_buffer(row * row);
    failed |= clEnqueueWriteBufferRect(queue, picture, CL_TRUE, at, at, size, row, 0, // <- here
                                   pitch, 0, tile, 0, NULL, NULL);
    free(tile);
    CHECK(clReleaseMemObject(picture));
    return close_device();
}
