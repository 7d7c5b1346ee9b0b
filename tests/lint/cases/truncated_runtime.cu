// expect: pointer-truncated
// A plain pointer counts once the file shows that it is a device's.
#include <cstdint>
#include <cuda.h>
#include <cuda_runtime.h>

struct buffer {
    float *data;
    unsigned tag;

    void allocate()
    {
        cudaMalloc(&data, 64);
    }
    size_t address() const
    {
        return reinterpret_cast<size_t>(data);
    }
    bool aligned() const
    {
        return (unsigned long)data % 16 == 0;
    }
#ifndef FIXED
    explicit buffer(CUdeviceptr block) : tag(block) // <- here
    {
    }
    long handle() const
    {
        return reinterpret_cast<long>(data); // <- here
    }
#endif
};

long host_cookie(void *host)
{
    return (long)host;
}

__global__ void kernel(float *items, int *out)
{
    out[0] = (int)items[0];
    out[1] = (int)((uintptr_t)items & 127);
#ifndef FIXED
    out[2] = (int)(uintptr_t)items; // <- here
#endif
}

template <typename T> void in_template()
{
    T *items;
    cudaMalloc(&items, 64);
    auto whole = (uintptr_t)items;
#ifndef FIXED
    unsigned part = static_cast<unsigned>(whole); // <- here
#endif
    cudaFree(items);
}
