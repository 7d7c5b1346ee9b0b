// expect: freed-while-in-flight
// Memory is freed on one stream with nothing ordering that after its use on another.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void number(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    cudaStream_t compute, cleanup;
    CHECK(cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&cleanup, cudaStreamNonBlocking));

    const int count = 256;
    int *d_scratch = nullptr;
    CHECK(cudaMallocAsync(&d_scratch, count * sizeof *d_scratch, compute));
    CHECK(cudaStreamSynchronize(compute));

    number<<<1, count, 0, compute>>>(d_scratch);
#ifdef FIXED
    CHECK(cudaFreeAsync(d_scratch, compute));
#else
    CHECK(cudaFreeAsync(d_scratch, cleanup)); // <- here
#endif

    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamDestroy(cleanup));
    CHECK(cudaStreamDestroy(compute));
    return failed;
}
