// expect: sizeof-pointer
// sizeof is applied to a pointer parameter, so only the first eight bytes are uploaded.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

enum { TAPS = 16 };

static void upload_filter(float *d_taps, const float *taps)
{
#ifdef FIXED
    CHECK(cudaMemcpy(d_taps, taps, TAPS * sizeof *taps, cudaMemcpyHostToDevice));
#else
    CHECK(cudaMemcpy(d_taps, taps, sizeof taps, cudaMemcpyHostToDevice)); // <- here
#endif
}

int main()
{
    if (cudaSetDevice(0) != cudaSuccess)
        return 77;

    float taps[TAPS], last = 0, *d_taps = nullptr;
    for (int i = 0; i < TAPS; i++)
        taps[i] = 1.0f / TAPS;
    CHECK(cudaMalloc(&d_taps, sizeof taps));
    CHECK(cudaMemset(d_taps, 0, sizeof taps));

    upload_filter(d_taps, taps);

    CHECK(cudaMemcpy(&last, d_taps + TAPS - 1, sizeof last, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_taps));
    return failed || last != taps[TAPS - 1];
}
