// expect: device-pointer-on-host
// The host reads the result straight through the device pointer instead of copying it back.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void count_threads(int *total)
{
    atomicAdd(total, 1);
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    int total = 0, *d_total = nullptr;
    if (cudaMalloc(&d_total, sizeof total) != cudaSuccess)
        return 1;
    CHECK(cudaMemset(d_total, 0, sizeof total));
    count_threads<<<2, 32>>>(d_total);
    CHECK(cudaDeviceSynchronize());

#ifdef FIXED
    CHECK(cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost));
#else
    total = *d_total; // <- here
#endif
    CHECK(cudaFree(d_total));
    return failed || total != 64;
}
