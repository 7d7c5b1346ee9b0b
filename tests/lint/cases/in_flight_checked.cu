// expect: used-while-in-flight
// Neither a function that checks a status, nor a launch, nor recording an event waits.
#include <cstdio>
#include <cstdlib>

template <class Status> static void check(Status status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static void finish(cudaEvent_t event)
{
    check(cudaEventSynchronize(event));
}

struct Result {
    int count;
};

__global__ void reset(Result *result) { result->count = 0; }

int fetch(Result *host, Result *device, cudaStream_t stream, cudaEvent_t done)
{
    check(cudaMemcpyAsync(host, device, sizeof *host, cudaMemcpyDeviceToHost, stream));
    check(cudaEventRecord(done, stream));
    reset<<<1, 1, 0, stream>>>(device);
#ifdef FIXED
    finish(done);
#endif
    return host->count; // <- here
}
