// expect: leak
// A program that opens the loader itself leaks a buffer.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#define CALL(name) (__extension__(__typeof__(&name)) dlsym(loader, #name))

int main(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    cl_platform_id platform;
    cl_device_id device;
    if (!loader || CALL(clGetPlatformIDs)(1, &platform, NULL) != CL_SUCCESS ||
        CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 77;
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_mem buffer = CALL(clCreateBuffer)(context, CL_MEM_READ_WRITE, 64, NULL, NULL); // <- here
#ifdef FIXED
    CALL(clReleaseMemObject)(buffer);
#endif
    return CALL(clReleaseContext)(context) != CL_SUCCESS || !buffer;
}
