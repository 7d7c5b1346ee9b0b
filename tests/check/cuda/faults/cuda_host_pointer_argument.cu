// expect: host-pointer-on-device
// The weights are uploaded, but the kernel is given the host array instead of the device copy.
#include <cuda_runtime.h>
#include <stdlib.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void scale(float *out, const float *weights, float gain)
{
    out[threadIdx.x] = gain * weights[threadIdx.x];
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const int count = 16;
    const size_t bytes = count * sizeof(float);
    float *weights = (float *)malloc(bytes);
    if (!weights)
        return 1;
    for (int i = 0; i < count; i++)
        weights[i] = (float)i;

    float *d_weights = nullptr, *d_out = nullptr, last = 0;
    CHECK(cudaMalloc(&d_weights, bytes));
    CHECK(cudaMalloc(&d_out, bytes));
    CHECK(cudaMemcpy(d_weights, weights, bytes, cudaMemcpyHostToDevice));
#ifdef FIXED
    scale<<<1, count>>>(d_out, d_weights, 2.0f);
#else
    scale<<<1, count>>>(d_out, weights, 2.0f); // <- here
#endif
    CHECK(cudaMemcpy(&last, d_out + count - 1, sizeof last, cudaMemcpyDeviceToHost));

    CHECK(cudaFree(d_out));
    CHECK(cudaFree(d_weights));
    free(weights);
    return failed || last != 30.0f;
}
