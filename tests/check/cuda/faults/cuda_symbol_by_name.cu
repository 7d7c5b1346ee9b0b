// expect: invalid-symbol
// A variable is named in quotes, as CUDA 4 allowed.
#include "../program.h"

__device__ float gain;

int main()
{
    open_device();
    void *address = nullptr;
#ifdef FIXED
    CHECK(cudaGetSymbolAddress(&address, gain));
#else
    CHECK(cudaGetSymbolAddress(&address, "gain")); // <- here
#endif
    return failed;
}
