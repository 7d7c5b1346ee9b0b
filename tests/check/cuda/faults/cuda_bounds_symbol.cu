// expect: copy-out-of-bounds
// The whole table is copied to an offset within the device's variable.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__device__ float table[16];

__global__ void bump()
{
    table[threadIdx.x]++;
}

int main()
{
    const float values[16] = {};
#ifdef FIXED
    const size_t offset = 0;
#else
    const size_t offset = sizeof *values;
#endif
    CHECK(cudaMemcpyToSymbol(table, values, sizeof values, offset)); // <- here

    float *d_table = nullptr;
    CHECK(cudaGetSymbolAddress((void **)&d_table, table));
    CHECK(cudaMemset(d_table, 0, sizeof values));
    bump<<<1, 16>>>();
    float last = 0;
    CHECK(cudaMemcpyFromSymbol(&last, table, sizeof last, 15 * sizeof last));
    failed |= last != 1;
    return failed;
}
