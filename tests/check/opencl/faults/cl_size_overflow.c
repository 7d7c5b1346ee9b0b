// expect: size-overflow
// A size is computed in an int, and wraps.
#include "../device.h"

int main(void)
{
    open_device(0);
#ifdef FIXED
    const unsigned side = 500;
#else
    const unsigned side = 50000;
#endif
    const int bytes = (int)(side * side);
    cl_mem sheet = new_buffer(bytes); // <- here
    CHECK(clReleaseMemObject(sheet));
    return close_device();
}
