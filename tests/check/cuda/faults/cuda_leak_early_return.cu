// expect: leak
// The shortcut for an all-clear result returns without freeing the device flag.
#include <cuda_runtime.h>
#include <stdio.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void find_negative(const float *values, int *found)
{
    if (values[threadIdx.x] < 0.0f)
        atomicExch(found, 1);
}

static bool all_valid(const float *d_values, int count)
{
    int found = 0, *d_found = nullptr;
    CHECK(cudaMalloc(&d_found, sizeof found)); // <- here
    CHECK(cudaMemset(d_found, 0, sizeof found));
    find_negative<<<1, count>>>(d_values, d_found);
    CHECK(cudaMemcpy(&found, d_found, sizeof found, cudaMemcpyDeviceToHost));
    if (!found) {
#ifdef FIXED
        CHECK(cudaFree(d_found));
#endif
        return true;
    }
    fprintf(stderr, "negative value in input\n");
    CHECK(cudaFree(d_found));
    return false;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const float values[4] = {1, 2, 3, 4};
    float *d_values = nullptr;
    CHECK(cudaMalloc(&d_values, sizeof values));
    CHECK(cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice));
    bool valid = all_valid(d_values, 4);
    CHECK(cudaFree(d_values));
    return failed || !valid;
}
