// expect: layout-mismatch
// cl_bool takes four bytes on the host, while the size of bool in a kernel is up to the device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static int failed;
#define CHECK(call) (failed |= (call) != CL_SUCCESS)

static const char *source =
#ifdef FIXED
    "struct options { uint mirror; uint invert; int level; };\n"
#else
    "struct options { bool mirror; bool invert; int level; };\n"
#endif
    "kernel void adjust(global struct options *o) { if (o->invert) o->level = 255 - o->level; }\n";

struct options {
    cl_bool mirror; // <- here
    cl_bool invert;
    cl_int level;
};

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 77;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "adjust", NULL);

    struct options options = {.mirror = CL_FALSE, .invert = CL_TRUE, .level = 55};
    const size_t bytes = sizeof options, one = 1;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, &options, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, &options, 0, NULL, NULL));

    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    return failed || options.level != 200;
}
