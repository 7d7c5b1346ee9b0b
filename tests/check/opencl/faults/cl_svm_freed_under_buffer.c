// expect: invalid-free
// SVM is freed while a buffer lives in it.
#include "../device.h"

int main(void)
{
    open_device(0);
    void *store = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 64, store, NULL);
#ifdef FIXED
    CHECK(clReleaseMemObject(buffer));
#endif
    clSVMFree(context, store); // <- here
#ifndef FIXED
    CHECK(clReleaseMemObject(buffer));
#endif
    return close_device();
}
