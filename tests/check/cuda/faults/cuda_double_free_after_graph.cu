// expect: double-free
// Captured work and the legacy stream's ordering are all correct. Only the last free is not.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void number(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

int main()
{
    cudaStream_t stream, other;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    int *d_values = nullptr, *d_scratch = nullptr;
    CHECK(cudaMallocAsync(&d_values, 32 * sizeof(int), stream));

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal));
    CHECK(cudaMallocAsync(&d_scratch, 32 * sizeof(int), other));
    number<<<1, 32, 0, other>>>(d_scratch);
    CHECK(cudaMemcpyAsync(d_values, d_scratch, 32 * sizeof(int), cudaMemcpyDefault, other));
    CHECK(cudaFreeAsync(d_scratch, other));
    CHECK(cudaStreamEndCapture(other, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    CHECK(cudaGraphLaunch(runnable, stream));

    number<<<1, 32>>>(d_values);
    CHECK(cudaFreeAsync(d_values, stream));
    CHECK(cudaDeviceSynchronize());
#ifndef FIXED
    CHECK(cudaFree(d_values)); // <- here
#endif
    return failed;
}
