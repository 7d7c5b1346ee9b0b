// expect: leak
// The program's first CUDA call, in which the checker is loaded, allocates what is never freed.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

int main()
{
    void *d_block = nullptr;
    CHECK(cudaMalloc(&d_block, 4096)); // <- here
#ifdef FIXED
    CHECK(cudaFree(d_block));
#endif
    return failed;
}
