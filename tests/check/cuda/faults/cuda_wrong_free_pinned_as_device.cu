// expect: wrong-free
// Pinned host memory from cudaMallocHost is given to cudaFree instead of cudaFreeHost.
#include <cuda_runtime.h>
#include <string.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const size_t bytes = 4096;
    unsigned char *staging = nullptr, *d_frame = nullptr;
    if (cudaMallocHost(&staging, bytes) != cudaSuccess)
        return 1;
    CHECK(cudaMalloc(&d_frame, bytes));

    memset(staging, 0x7f, bytes);
    CHECK(cudaMemcpy(d_frame, staging, bytes, cudaMemcpyHostToDevice));

    CHECK(cudaFree(d_frame));
#ifdef FIXED
    CHECK(cudaFreeHost(staging));
#else
    CHECK(cudaFree(staging)); // <- here
#endif
    return failed;
}
