// expect: leak
// says: 1 allocation handle (2097152 bytes)
// A handle of physical memory is never released.
#include "../program.h"

int main()
{
    open_device();
    const CUmemAllocationProp where = on_first_device();
    CUmemGenericAllocationHandle handle = 0;
    CHECK(cuMemCreate(&handle, 2 << 20, &where, 0)); // <- here
#ifdef FIXED
    CHECK(cuMemRelease(handle));
#endif
    return failed;
}
