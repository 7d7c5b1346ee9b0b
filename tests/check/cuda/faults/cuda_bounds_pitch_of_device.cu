// expect: copy-out-of-bounds
// The packed host image is read with the device's pitch.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

int main()
{
    const size_t width = 100, height = 8;
    char *image = new char[width * height](), *d_image = nullptr;
    size_t pitch = 0;
    CHECK(cudaMallocPitch(&d_image, &pitch, width, height));
    CHECK(cudaMemset2D(d_image, pitch, 0, pitch, height));
#ifdef FIXED
    const size_t host_pitch = width;
#else
    const size_t host_pitch = pitch;
#endif
    const cudaMemcpyKind up = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy2D(d_image, pitch, image, host_pitch, width, height, up)); // <- here
    CHECK(cudaFree(d_image));
    delete[] image;
    return failed;
}
