// expect: host-pointer-on-device
// A captured kernel is given a host array, and faults when the graph runs.
#include "../program.h"

__global__ void store(int *out)
{
    *out = 7;
}

int main()
{
    open_device();
#ifdef FIXED
    int *out = new_ints(1);
#else
    int *out = (int *)malloc(sizeof *out);
#endif
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    store<<<1, 1, 0, stream>>>(out); // <- here
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
#ifdef FIXED
    CHECK(cudaFree(out));
#endif
    return failed;
}
