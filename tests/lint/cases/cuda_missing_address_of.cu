// expect: not-a-pointer-variable
// The value of the pointer is cast to void ** where its address was meant.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void ones(float *out)
{
    out[threadIdx.x] = 1.0f;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const int count = 64;
    float *d_out = nullptr, first = 0;
#ifdef FIXED
    CHECK(cudaMalloc((void **)&d_out, count * sizeof *d_out));
#else
    CHECK(cudaMalloc((void **)d_out, count * sizeof *d_out)); // <- here
#endif
    if (failed)
        return 1;

    ones<<<1, count>>>(d_out);
    CHECK(cudaMemcpy(&first, d_out, sizeof first, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_out));
    return failed || first != 1.0f;
}
