// expect: pointer-truncated
// Each way of keeping a CUdeviceptr, beside the arithmetic that wants only some of its bits.
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>

struct job {
    unsigned input;
};

void submit(unsigned word);

size_t right(CUdeviceptr block, CUdeviceptr base, CUdeviceptr split)
{
    const uintptr_t address = block;
    const uint64_t end = block + 64;
    const int misaligned = block & 15, remainder = (unsigned)block % 4;
    const int offset = (int)(block - base), present = block != 0;
    const unsigned bits = (unsigned)block;
    printf("%lx %x\n", (unsigned long)block, (unsigned)block);
    submit((unsigned)split);
    submit((unsigned)(split >> 32));
    return address + end + misaligned + remainder + offset + present + (bits & 3);
}

#ifndef FIXED
int wrong(CUdeviceptr block, struct job *job)
{
    const uintptr_t address = block;
    unsigned long windows = block;           // <- here
    uint32_t end = block + 64;               // <- here
    int second_hand = address;               // <- here
    struct job listed = {block};             // <- here
    struct job named = {.input = block};     // <- here
    job->input = (unsigned)block;            // <- here
    submit(block);                           // <- here
    block = (unsigned)block & ~255U;         // <- here
    cuMemAlloc((CUdeviceptr *)&windows, 64); // <- here
    cuMemFree((CUdeviceptr)(unsigned)block); // <- here
    cuMemFree(windows);
    return block;                            // <- here
}
#endif
