// expect: layout-mismatch
// A member exists only in the host pass, so the kernel reads the next member at the wrong offset.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

struct Settings {
    float gain;
#if defined(FIXED) || !defined(__CUDA_ARCH__)
    int log_level; // <- here
#endif
    float bias;
};

__global__ void apply(const Settings *settings, float *out)
{
    *out = 2.0f * settings->gain + settings->bias;
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    Settings settings = {}, *d_settings = nullptr;
    settings.gain = 3.0f;
    settings.bias = 1.0f;
    float out = 0, *d_out = nullptr;
    CHECK(cudaMalloc(&d_settings, sizeof settings));
    CHECK(cudaMalloc(&d_out, sizeof out));
    CHECK(cudaMemcpy(d_settings, &settings, sizeof settings, cudaMemcpyHostToDevice));

    apply<<<1, 1>>>(d_settings, d_out);
    CHECK(cudaMemcpy(&out, d_out, sizeof out, cudaMemcpyDeviceToHost));

    CHECK(cudaFree(d_out));
    CHECK(cudaFree(d_settings));
    return failed || out != 7.0f;
}
