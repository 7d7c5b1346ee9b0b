/* The first OpenCL device and a queue on it, for test programs. */
#ifndef TESTS_CHECK_OPENCL_DEVICE_H
#define TESTS_CHECK_OPENCL_DEVICE_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { SKIPPED = 77 };

static int failed;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void expect(int holds, const char *what)
{
    if (!holds)
        fprintf(stderr, "failed: %s\n", what);
    failed |= !holds;
}

#define EXPECT(condition) expect(condition, #condition)
#define CHECK(call) expect((call) == CL_SUCCESS, #call)

static inline void open_device(cl_command_queue_properties properties)
{
    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        exit(SKIPPED);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, properties, 0};
    queue = clCreateCommandQueueWithProperties(context, device, list, NULL);
}

/* Returns the program's exit status. */
static inline int close_device(void)
{
    CHECK(clFinish(queue));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    return failed;
}

static inline cl_mem new_buffer(size_t size)
{
    return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

/* Its pixels have four bytes. */
static inline cl_mem new_image(cl_mem_flags flags, cl_image_desc shape, void *host)
{
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    return clCreateImage(context, flags, &format, &shape, host, NULL);
}

static inline cl_kernel build_kernel_with(const char *source, const char *name, const char *options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    CHECK(clReleaseProgram(program));
    return kernel;
}

static inline cl_kernel build_kernel(const char *source, const char *name)
{
    return build_kernel_with(source, name, NULL);
}

/* It writes to the int that its one argument points at. */
static inline cl_kernel new_kernel(void)
{
    return build_kernel("kernel void store(global int *out) { *out = 7; }", "store");
}

static const size_t one = 1;

#endif
