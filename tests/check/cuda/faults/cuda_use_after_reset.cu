// expect: use-after-free
// A block is used after cudaDeviceReset has taken it.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

int main()
{
    int *d_count = nullptr;
    CHECK(cudaMalloc(&d_count, sizeof *d_count));
    CHECK(cudaDeviceReset());
#ifdef FIXED
    CHECK(cudaMalloc(&d_count, sizeof *d_count));
#endif
    CHECK(cudaMemset(d_count, 0, sizeof *d_count)); // <- here
    CHECK(cudaDeviceReset());
    return failed;
}
