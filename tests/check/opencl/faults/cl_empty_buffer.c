// expect: call-failed
// says: the size is 0
// A buffer is made for a list that turns out to be empty.
#include "../device.h"

int main(void)
{
    open_device(0);
    size_t count = 0;
#ifdef FIXED
    count = 1;
#endif
    clReleaseMemObject(new_buffer(count * sizeof(cl_int))); // <- here
    return close_device();
}
