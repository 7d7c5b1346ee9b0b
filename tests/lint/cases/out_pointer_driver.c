// expect: not-a-pointer-variable
// The driver's allocators take the address of a CUdeviceptr.
#include <cuda.h>

void keep(void *first, ...);

void allocate(CUdeviceptr *out)
{
    CUdeviceptr block = 0, blocks[2];
    void *pointer;
    cuMemAlloc(out, 64);
    cuMemAlloc(&block, 64);
    cuMemAlloc(blocks + 1, 64);
    cuMemAlloc((CUdeviceptr *)&pointer, 64);
    keep(&block, blocks, &pointer);
#ifndef FIXED
    CUdeviceptr *unset;
    unsigned narrow;
    char staging[64];
    cuMemAlloc(unset, 64);                    // <- here
    cuMemAlloc((CUdeviceptr *)block, 64);     // <- here
    cuMemAlloc((CUdeviceptr *)&narrow, 64);   // <- here
    cuMemHostAlloc((void **)&staging, 64, 0); // <- here
#endif
}
