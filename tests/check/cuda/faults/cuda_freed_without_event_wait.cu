// expect: freed-while-in-flight
// The event is recorded after the copy, but the stream that frees does not wait for it.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

int main()
{
    cudaStream_t upload, cleanup;
    cudaEvent_t uploaded;
    CHECK(cudaStreamCreateWithFlags(&upload, cudaStreamNonBlocking));
    CHECK(cudaStreamCreate(&cleanup));
    CHECK(cudaEventCreate(&uploaded));

    const size_t bytes = 4096;
    char *staging = nullptr, *d_frame = nullptr;
    CHECK(cudaMallocHost(&staging, bytes));
    CHECK(cudaMallocAsync(&d_frame, bytes, upload));
    CHECK(cudaMemcpyAsync(d_frame, staging, bytes, cudaMemcpyDefault, upload));
    CHECK(cudaEventRecord(uploaded, upload));
#ifdef FIXED
    CHECK(cudaStreamWaitEvent(cleanup, uploaded));
#endif
    CHECK(cudaFreeAsync(d_frame, cleanup)); // <- here

    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFreeHost(staging));
    return failed;
}
