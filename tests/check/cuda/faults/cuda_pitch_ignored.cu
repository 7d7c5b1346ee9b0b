// expect: pitch-ignored
// A pitched block is cleared as if its rows were packed.
#include "../program.h"

int main()
{
    open_device();
    const size_t width = 100, rows = 8;
    void *image = nullptr;
    size_t pitch = 0;
    CHECK(cudaMallocPitch(&image, &pitch, width, rows));
#ifdef FIXED
    CHECK(cudaMemset(image, 0, pitch * rows));
#else
    CHECK(cudaMemset(image, 0, width * rows)); // <- here
#endif
    CHECK(cudaFree(image));
    return failed;
}
