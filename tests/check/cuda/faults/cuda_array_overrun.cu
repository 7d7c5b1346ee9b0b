// expect: call-failed
// More rows are copied into a CUDA array than it has.
#include "../program.h"

int main()
{
    open_device();
#ifdef FIXED
    const size_t rows = 4;
#else
    const size_t rows = 8;
#endif
    static float pixels[8][16];
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array = nullptr;
    CHECK(cudaMallocArray(&array, &format, 16, 4));
    CHECK(cudaMemcpy2DToArray(array, 0, 0, pixels, 64, 64, rows, cudaMemcpyDefault)); // <- here
    CHECK(cudaFreeArray(array));
    return failed;
}
