// expect: not-a-pointer-variable
// The address of a one-byte array is cast to void **, so the new pointer overwrites its neighbours.
#include <cuda_runtime.h>
#include <string.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

struct Progress {
#ifdef FIXED
    bool *finished;
#else
    bool finished[1];
#endif
    char stage[15];
};

__global__ void step(bool *finished)
{
    *finished = true;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    Progress run = {{}, "relaxation"};
    bool *d_finished = nullptr;
    if (cudaHostAlloc((void **)&run.finished, sizeof(bool), 0) != cudaSuccess) // <- here
        return 1;
    CHECK(cudaMalloc(&d_finished, sizeof(bool)));

    step<<<1, 1>>>(d_finished);
    CHECK(cudaMemcpy(run.finished, d_finished, sizeof(bool), cudaMemcpyDeviceToHost));
    failed |= !run.finished[0] || strcmp(run.stage, "relaxation") != 0;

    CHECK(cudaFree(d_finished));
    CHECK(cudaFreeHost(run.finished));
    return failed;
}
