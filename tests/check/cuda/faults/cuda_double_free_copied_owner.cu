// expect: double-free
// An owning object is passed by value, so the copy and the original free the same pointer.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

struct DeviceArray {
    int *data = nullptr;
    int count;

    explicit DeviceArray(int n) : count(n)
    {
        CHECK(cudaMalloc(&data, n * sizeof *data));
    }
    ~DeviceArray()
    {
        CHECK(cudaFree(data)); // <- here
    }
};

__global__ void number(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

#ifdef FIXED
static int last_index(const DeviceArray &array)
#else
static int last_index(DeviceArray array)
#endif
{
    int last = 0;
    number<<<1, array.count>>>(array.data);
    CHECK(cudaMemcpy(&last, array.data + array.count - 1, sizeof last, cudaMemcpyDeviceToHost));
    return last;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    int last;
    {
        DeviceArray indices(64);
        last = last_index(indices);
    }
    return failed || last != 63;
}
