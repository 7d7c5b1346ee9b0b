// expect: call-failed
// says: the answer takes 8 bytes
// A cl_ulong is asked for in the space of an int.
#include "../device.h"

int main(void)
{
    open_device(0);
#ifdef FIXED
    cl_ulong bytes = 0;
#else
    cl_int bytes = 0;
#endif
    CHECK(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes, &bytes, NULL)); // <- here
    return close_device();
}
