// expect: copy-out-of-bounds
// A fill starts inside a block, and has the size of all of it.
#include "../device.h"

int main(void)
{
    open_device(0);
    const char zero = 0;
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 100, 0);
#ifdef FIXED
    const size_t size = 96;
#else
    const size_t size = 100;
#endif
    CHECK(clEnqueueSVMMemFill(queue, block + 4, &zero, 1, size, 0, NULL, NULL)); // <- here
    CHECK(clFinish(queue));
    clSVMFree(context, block);
    return close_device();
}
