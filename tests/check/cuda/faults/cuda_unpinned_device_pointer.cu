// expect: call-failed
// The program asks where the device sees memory that it never pinned, and gives up.
#include "../program.h"

int main()
{
    open_device();
    static char page[4096];
    void *seen = nullptr;
#ifdef FIXED
    CHECK(cudaHostRegister(page, sizeof page, cudaHostRegisterMapped));
#endif
    CHECK(cudaHostGetDevicePointer(&seen, page, 0)); // <- here
#ifdef FIXED
    CHECK(cudaHostUnregister(page));
#endif
    return failed;
}
