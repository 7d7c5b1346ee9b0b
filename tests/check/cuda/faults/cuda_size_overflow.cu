// expect: size-overflow
// The rows of a pitched block are counted in an int that has wrapped.
#include "../program.h"

int main()
{
    open_device();
#ifdef FIXED
    const unsigned slices = 2;
#else
    const unsigned slices = 3000000;
#endif
    const volatile int rows = (int)(slices * 1000);
    void *volume = nullptr;
    size_t pitch = 0;
    CHECK(cudaMallocPitch(&volume, &pitch, 64, rows)); // <- here
    CHECK(cudaFree(volume));
    return failed;
}
