// expect: count-as-bytes
// A size that is the memory's number of elements, or is named as one.
#include <vector>

#define N 1024
enum { CHUNK_BYTES = 1024 };

void copies(float *host, char *text, int length, size_t size, size_t count, int n,
            const std::vector<int> &many)
{
    float *device, *fixed;
    cudaMalloc(&device, length * sizeof *device);
    cudaMalloc(&fixed, N * sizeof *fixed);
    cudaMemcpy(device, host, size, cudaMemcpyHostToDevice);
    cudaMemcpy(device, host, count, cudaMemcpyHostToDevice);
    cudaMemcpy(fixed, host, CHUNK_BYTES, cudaMemcpyHostToDevice);
    cudaMemcpy(fixed, host, 1024, cudaMemcpyHostToDevice);
    cudaMemcpy(fixed, text, n, cudaMemcpyHostToDevice);
    cudaMemset(text, 0, n);
    const int num_items = n;
    const void *loaded = text;
    cudaMemset(host, 0, num_items << 2);
    cudaMemcpy(host, loaded, length, cudaMemcpyDefault);
#ifndef FIXED
    cudaMemcpy(device, host, length, cudaMemcpyHostToDevice);             // <- here
    cudaMemset(fixed, 0, N);                                              // <- here
    cudaMemcpy(device, many.data(), many.size(), cudaMemcpyHostToDevice); // <- here
    const size_t pitch = size * sizeof(float);
    cudaMemcpy2D(device, pitch, host, pitch, size, n, cudaMemcpyHostToDevice); // <- here
    float *small;
    cudaMalloc((void **)&small, n * n); // <- here
    cudaFree(small);
#endif
    cudaFree(fixed);
    cudaFree(device);
}
