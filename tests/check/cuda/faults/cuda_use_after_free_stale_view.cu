// expect: use-after-free
// A pointer saved before the buffer was grown is passed to a kernel after the old block is freed.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

struct Buffer {
    int *data;
    int count;
};

__global__ void stamp(int *out, int value)
{
    out[threadIdx.x] = value;
}

static void grow(Buffer *buffer, int count)
{
    int *larger = nullptr;
    CHECK(cudaMalloc(&larger, count * sizeof *larger));
    CHECK(
        cudaMemcpy(larger, buffer->data, buffer->count * sizeof *larger, cudaMemcpyDeviceToDevice));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFree(buffer->data));
    *buffer = {larger, count};
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    Buffer buffer = {nullptr, 32};
    CHECK(cudaMalloc(&buffer.data, buffer.count * sizeof *buffer.data));
    CHECK(cudaMemset(buffer.data, 0, buffer.count * sizeof *buffer.data));
    int *header = buffer.data;

    grow(&buffer, 256);
#ifdef FIXED
    header = buffer.data;
#endif
    stamp<<<1, 4>>>(header, 7); // <- here

    int first = 0;
    CHECK(cudaMemcpy(&first, buffer.data, sizeof first, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(buffer.data));
    return failed || first != 7;
}
