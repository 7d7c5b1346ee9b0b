/* The usual OpenCL steps, on a ferry device's context and queue. */
#ifndef LAUNCH_H
#define LAUNCH_H

#define CL_TARGET_OPENCL_VERSION 120

#include "../kernel.h"

#include <CL/cl.h>
#include <ferry_opencl.h>

static inline void require_cl(cl_int error, const char *call)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "error: %s returned %d\n", call, error);
        exit(EXIT_FAILURE);
    }
}

static inline ferry_device *open_opencl_device(void)
{
    ferry_device *device = ferry_open("opencl");
    if (!device) {
        const ferry_status why = ferry_last_status();
        fprintf(stderr, "error: %s\n", ferry_last_error());
        exit(why == FERRY_ERROR_NO_DRIVER || why == FERRY_ERROR_NO_DEVICE ? EXIT_NO_GPU
                                                                          : EXIT_FAILURE);
    }
    printf("Running on %s (%s) with %s.\n", ferry_device_name(device), ferry_device_model(device),
           ferry_opencl_build_options(device));
    return device;
}

static inline void print_build_log(cl_program program, cl_device_id id)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = require_memory(calloc(size + 1, 1));
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fputs(log, stderr);
    free(log);
}

/* Builds `source`, and runs its kernel `name`, whose only parameter is a mirror, `count` times. */
static inline void launch(ferry_device *device, const char *source, const char *name,
                          const ferry_mirror *mirror, size_t count)
{
    cl_int error;
    cl_device_id id = ferry_opencl_device(device);
    cl_program program =
        clCreateProgramWithSource(ferry_opencl_context(device), 1, &source, NULL, &error);
    require_cl(error, "clCreateProgramWithSource");
    /* The second option lets ferry_opencl_set_mirror check the types of the parameters. */
    char options[128];
    snprintf(options, sizeof options, "%s -cl-kernel-arg-info", ferry_opencl_build_options(device));
    error = clBuildProgram(program, 1, &id, options, NULL, NULL);
    if (error != CL_SUCCESS)
        print_build_log(program, id);
    require_cl(error, "clBuildProgram");

    cl_kernel kernel = clCreateKernel(program, name, &error);
    require_cl(error, "clCreateKernel");
    require_ok(ferry_opencl_set_mirror(kernel, 0, mirror));
    error = clEnqueueNDRangeKernel(ferry_opencl_queue(device), kernel, 1, NULL, &count, NULL, 0,
                                   NULL, NULL);
    require_cl(error, "clEnqueueNDRangeKernel");
    require_cl(clReleaseKernel(kernel), "clReleaseKernel");
    require_cl(clReleaseProgram(program), "clReleaseProgram");
}

#endif
