// expect: host-pointer-on-device
// A struct is copied to the device while its pointer member still points at host memory.
#include <cuda_runtime.h>
#include <stdlib.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

struct Series {
    int count;
    float *samples;
};

__global__ void newest(const Series *series, float *out)
{
    *out = series->samples[series->count - 1];
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    const size_t bytes = 8 * sizeof(float);
    Series series = {8, (float *)calloc(1, bytes)};
    if (!series.samples)
        return 1;
    series.samples[7] = 2.5f;

    Series *d_series = nullptr;
    float *d_samples = nullptr, *d_out = nullptr, out = 0;
    CHECK(cudaMalloc(&d_series, sizeof series));
    CHECK(cudaMalloc(&d_samples, bytes));
    CHECK(cudaMalloc(&d_out, sizeof out));
    CHECK(cudaMemcpy(d_samples, series.samples, bytes, cudaMemcpyHostToDevice));
#ifdef FIXED
    Series mirror = {series.count, d_samples};
    CHECK(cudaMemcpy(d_series, &mirror, sizeof mirror, cudaMemcpyHostToDevice));
#else
    CHECK(cudaMemcpy(d_series, &series, sizeof series, cudaMemcpyHostToDevice)); // <- here
#endif

    newest<<<1, 1>>>(d_series, d_out);
    CHECK(cudaMemcpy(&out, d_out, sizeof out, cudaMemcpyDeviceToHost));

    CHECK(cudaFree(d_out));
    CHECK(cudaFree(d_samples));
    CHECK(cudaFree(d_series));
    free(series.samples);
    return failed || out != 2.5f;
}
