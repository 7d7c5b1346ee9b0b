// expect: copy-out-of-bounds
// The padded device array is downloaded whole into a host block that has no padding.
#include <cuda_runtime.h>
#include <stdlib.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void ramp(float *out)
{
    out[threadIdx.x] = 0.5f * threadIdx.x;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const int count = 126, padded = (count + 31) / 32 * 32;
    float *result = (float *)calloc(count, sizeof *result);
    if (!result)
        return 1;
    float *d_result = nullptr;
    CHECK(cudaMalloc(&d_result, padded * sizeof *d_result));
    ramp<<<1, padded>>>(d_result);

#ifdef FIXED
    const size_t bytes = count * sizeof *result;
#else
    const size_t bytes = padded * sizeof *result;
#endif
    CHECK(cudaMemcpy(result, d_result, bytes, cudaMemcpyDeviceToHost)); // <- here
    failed |= result[10] != 5.0f;

    CHECK(cudaFree(d_result));
    free(result);
    return failed;
}
