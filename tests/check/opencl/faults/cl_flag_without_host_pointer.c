// expect: host-pointer-flags
// An image is to be copied from the host, but no pixels are given.
#include "../device.h"

int main(void)
{
    open_device(0);
    static char pixels[8 * 4 * 4];
#ifdef FIXED
    void *source = pixels;
#else
    void *source = NULL;
#endif
    cl_mem image = new_image(CL_MEM_COPY_HOST_PTR, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 8, 4}, source); // <- here
    CHECK(clReleaseMemObject(image));
    return close_device();
}
