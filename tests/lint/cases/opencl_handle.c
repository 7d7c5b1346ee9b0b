// expect: handle-in-struct
// A cl_mem means nothing to a kernel that finds it in a struct.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

struct slice {
#ifdef FIXED
    cl_ulong items;
#else
    cl_mem items;
#endif
};

const char *text = "struct slice { global int *items; };"
                   "kernel void clear(global struct slice *all) { all->items[0] = 0; }";

void send(cl_command_queue queue, cl_mem to, const struct slice *from)
{
    clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, sizeof *from, from, 0, NULL, NULL); // <- here
}

void pass(cl_kernel kernel, const struct slice *two)
{
    clSetKernelArg(kernel, 0, 2 * sizeof *two, two); // <- here
}
