// expect: pointer-truncated
// only warnings
// A long holds a pointer everywhere but on Windows.
#include <cstdint>

__global__ void record(float *items, uintptr_t *where)
{
    *where = (uintptr_t)items;
#ifndef FIXED
    *where = (unsigned long)items; // <- here
#endif
}
