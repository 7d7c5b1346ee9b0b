// expect: layout-mismatch
// Three floats take 12 bytes on the host, but float3 takes 16 in the kernel.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static int failed;
#define CHECK(call) (failed |= (call) != CL_SUCCESS)

static const char *source =
    "struct ball { float3 centre; float radius; float top; };\n"
    "kernel void find_top(global struct ball *b) { b->top = b->centre.z + b->radius; }\n";

struct ball {
#ifdef FIXED
    cl_float3 centre;
#else
    struct { cl_float s[3]; } centre; // <- here
#endif
    cl_float radius;
    cl_float top;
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
    cl_kernel kernel = clCreateKernel(program, "find_top", NULL);

    struct ball balls[2] = {{.centre.s = {1, 2, 3}, .radius = 0.5f}};
    const size_t bytes = sizeof balls, one = 1;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, &balls, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, &balls, 0, NULL, NULL));

    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    return failed || balls[0].top != 3.5f;
}
