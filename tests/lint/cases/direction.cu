// expect: copy-direction
// The direction of a copy is held against where its ends are.
#include <cstdlib>
#include <cuda.h>
#include <vector>

template <class T> void upload(T *to, const T *from, size_t count)
{
    cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyHostToDevice);
}

void copies(int count, cudaMemcpyKind kind)
{
    std::vector<float> host(count);
    float *device, *managed, *pinned, one;
    CUdeviceptr block;
    cudaMalloc(&device, count * sizeof *device);
    cudaMallocManaged(&managed, count * sizeof *device);
    cudaMallocHost(&pinned, count * sizeof *device);
    cuMemAlloc(&block, 64);
    upload(device, host.data(), count);
    upload(managed, managed, count);
    upload(device, pinned, count);
    cudaMemcpy(&one, device, sizeof one, cudaMemcpyDefault);
    cudaMemcpy(&one, device, sizeof one, kind);
    cuMemcpyDtoH(&one, block + 4, sizeof one);
#ifndef FIXED
    upload(host.data(), device, count);                             // <- here
    cudaMemcpyAsync(device, &one, sizeof one, cudaMemcpyDeviceToHost); // <- here
    cudaMemcpy(&device, &one, sizeof one, cudaMemcpyHostToDevice);  // <- here
    cudaMemset(host.data(), 0, sizeof one);                         // <- here
    cuMemcpyHtoD((CUdeviceptr)&one, (void *)block, sizeof one);     // <- here
    float *either = count > 64 ? (float *)malloc(4096) : (float *)calloc(1, 64);
    upload(either, pinned, 1); // <- here
#endif
    cuMemFree(block);
    cudaFreeHost(pinned);
    cudaFree(managed);
    cudaFree(device);
}
