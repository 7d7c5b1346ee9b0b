// expect: copy-out-of-bounds
// An image is made from a block with one byte for each pixel of four.
#include "../device.h"

int main(void)
{
    open_device(0);
#ifdef FIXED
    char *pixels = calloc(64, 4);
#else
    char *pixels = calloc(64, 1);
#endif
    cl_mem image = new_image(CL_MEM_COPY_HOST_PTR, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 8, 4, 2}, pixels); // <- here
    free(pixels);
    CHECK(clReleaseMemObject(image));
    return close_device();
}
