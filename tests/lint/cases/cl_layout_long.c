// expect: layout-mismatch
// A kernel long is always eight bytes, but the host pairs it with a four-byte integer.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>

static int failed;
#define CHECK(call) (failed |= (call) != CL_SUCCESS)

static const char *source =
    "struct range { long first; long last; int length; };\n"
    "kernel void measure(global struct range *r) { r->length = r->last - r->first + 1; }\n";

struct range {
#ifdef FIXED
    cl_long first, last;
#else
    int32_t first, last; // <- here
#endif
    cl_int length;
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
    cl_kernel kernel = clCreateKernel(program, "measure", NULL);

    struct range ranges[2] = {{.first = 10, .last = 19}, {.first = 20, .last = 29}};
    const size_t bytes = sizeof ranges, one = 1;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, &ranges, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, &ranges, 0, NULL, NULL));

    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    return failed || ranges[0].length != 10;
}
