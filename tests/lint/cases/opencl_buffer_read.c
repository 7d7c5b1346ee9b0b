// expect: device-pointer-on-host
// A cl_mem is a handle, and not the address of the buffer's contents.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

float first(cl_command_queue queue, cl_mem buffer)
{
    float item = 0;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof item, &item, 0, NULL, NULL);
#ifndef FIXED
    item = *(float *)buffer; // <- here
#endif
    return item;
}
