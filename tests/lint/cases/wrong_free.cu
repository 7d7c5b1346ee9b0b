// expect: wrong-free
// Each allocator has its own way to free.
#include <cstdlib>
#include <cuda.h>
#include <memory>

struct staging {
    float *items;
    bool is_pinned;

    staging()
    {
        is_pinned = cudaMallocHost(&items, 64) == cudaSuccess;
        if (!is_pinned)
            items = (float *)malloc(64);
    }
    ~staging()
    {
        if (is_pinned)
            cudaFreeHost(items);
        else
            free(items);
    }
};

void right(bool pin)
{
    staging both;
    float *either, *managed;
    if (pin)
        cudaMallocHost(&either, 64);
    else
        either = (float *)malloc(64);
    cudaMallocManaged(&managed, 64);
    cuMemFree((CUdeviceptr)managed);
    pin ? (void)cudaFreeHost(either) : free(either);
}

#ifndef FIXED
void wrong()
{
    float *device, *managed, *pinned, *heap = new float[4], local[4];
    cudaMalloc(&device, 64);
    cudaMallocManaged(&managed, 64);
    cuMemAllocHost((void **)&pinned, 64);
    free(device);       // <- here
    delete[] managed;   // <- here
    cudaFree(pinned);   // <- here
    cudaFreeHost(heap); // <- here
    cudaFree(local);    // <- here
}

void shared()
{
    float *one, *other;
    cudaMalloc(&one, 64);
    cudaMalloc(&other, 64);
    std::shared_ptr<float> freed(one, cudaFree);
    std::shared_ptr<float> deleted(other); // <- here
}
#endif
