// expect: copy-direction
// The download of the result is labelled as a host-to-device copy.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void twice(int *values)
{
    values[threadIdx.x] *= 2;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    int values[4] = {1, 2, 3, 4};
    int *d_values = nullptr;
    CHECK(cudaMalloc(&d_values, sizeof values));
    CHECK(cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice));

    twice<<<1, 4>>>(d_values);

#ifdef FIXED
    CHECK(cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost));
#else
    CHECK(cudaMemcpy(values, d_values, sizeof values, cudaMemcpyHostToDevice)); // <- here
#endif
    CHECK(cudaFree(d_values));
    return failed || values[3] != 8;
}
