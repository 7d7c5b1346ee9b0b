// expect: pointer-truncated
// A 64-bit device pointer is kept in an unsigned int and loses its upper half.
#include <cuda.h>

static int failed;
#define CHECK(call) (failed |= (call) != CUDA_SUCCESS)

struct job {
    int id;
#ifdef FIXED
    CUdeviceptr input;
#else
    unsigned int input;
#endif
};

int main(void)
{
    CUdevice device;
    CUcontext context;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS)
        return 77;
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));

    const int samples[4] = {3, 1, 4, 1};
    CUdeviceptr d_samples = 0;
    CHECK(cuMemAlloc(&d_samples, sizeof samples));

    struct job job = {.id = 1};
    job.input = d_samples; // <- here
    CHECK(cuMemcpyHtoD(job.input, samples, sizeof samples));

    CHECK(cuMemFree(d_samples));
    CHECK(cuDevicePrimaryCtxRelease(device));
    return failed;
}
