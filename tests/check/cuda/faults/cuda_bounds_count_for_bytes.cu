// expect: copy-out-of-bounds
// The allocation is sized in elements instead of bytes, so the upload runs past its end.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const int count = 100;
    double mass[count];
    for (int i = 0; i < count; i++)
        mass[i] = 1.0 + i;

    double *d_mass = nullptr;
#ifdef FIXED
    CHECK(cudaMalloc(&d_mass, count * sizeof *d_mass));
#else
    CHECK(cudaMalloc(&d_mass, count));
#endif
    CHECK(cudaMemcpy(d_mass, mass, sizeof mass, cudaMemcpyHostToDevice)); // <- here

    CHECK(cudaFree(d_mass));
    return failed;
}
