// expect: invalid-free
// Two arrays share one allocation, and the second is freed as if it had its own.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void unit_circle(float *x, float *y)
{
    sincosf(0.1f * threadIdx.x, &y[threadIdx.x], &x[threadIdx.x]);
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const int count = 64;
    float *d_x = nullptr;
    CHECK(cudaMalloc(&d_x, 2 * count * sizeof *d_x));
    float *d_y = d_x + count;

    unit_circle<<<1, count>>>(d_x, d_y);
    CHECK(cudaDeviceSynchronize());

#ifndef FIXED
    CHECK(cudaFree(d_y)); // <- here
#endif
    CHECK(cudaFree(d_x));
    return failed;
}
