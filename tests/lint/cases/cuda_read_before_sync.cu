// expect: used-while-in-flight
// The host reads the destination of an asynchronous download before waiting for the stream.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

__global__ void evaluate(float *loss) { *loss = 0.25f; }

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    float *loss = nullptr, *d_loss = nullptr;
    if (cudaMallocHost(&loss, sizeof *loss) != cudaSuccess)
        return 1;
    *loss = 0;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&d_loss, sizeof *d_loss));

    evaluate<<<1, 1, 0, stream>>>(d_loss);
    CHECK(cudaMemcpyAsync(loss, d_loss, sizeof *loss, cudaMemcpyDeviceToHost, stream));
#ifdef FIXED
    CHECK(cudaStreamSynchronize(stream));
#endif
    const float reported = *loss; // <- here

    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamDestroy(stream));
    CHECK(cudaFree(d_loss));
    CHECK(cudaFreeHost(loss));
    return failed || reported != 0.25f;
}
