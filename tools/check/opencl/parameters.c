/* What a kernel's parameters are. A driver need keep that only for a program built with
 * -cl-kernel-arg-info. Adding the option would change the program's own build, so where it matters
 * a private copy is built instead. */
#include "check/host.h"
#include "check/opencl/adapter.h"
#include "check/opencl/source.h"

#include <string.h>

/* "float4", "uint*" */
static bool is_numeric(const char *type)
{
    static const char *const scalars[] = {"char", "short", "int",   "long",
                                          "half", "float", "double"};
    if (strncmp(type, "unsigned ", 9) == 0)
        type += 9;
    type += *type == 'u';
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        if (strncmp(type, scalars[i], strlen(scalars[i])) != 0)
            continue;
        const char *rest = type + strlen(scalars[i]);
        rest += strspn(rest, "0123456789 ");
        return !*rest || strcmp(rest, "*") == 0;
    }
    return false;
}

static parameter parameter_as_built(cl_kernel kernel, cl_uint index)
{
    parameter found = {0};
    cl_kernel_arg_address_qualifier space = 0;
    if (REAL(clGetKernelArgInfo)(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                                 &space, NULL) != CL_SUCCESS)
        return found;
    REAL(clGetKernelArgInfo)
    (kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof found.type - 1, found.type, NULL);
    const bool is_memory =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    found.takes = is_memory ? PARAMETER_MEMORY : PARAMETER_VALUE;
    found.holds_only_numbers = is_numeric(found.type);
    return found;
}

static cl_program program_of(cl_kernel kernel)
{
    cl_program program = NULL;
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    return program;
}

/* The caller frees it. Empty for a program that came from a binary. */
static char *source_of(cl_program program)
{
    size_t size = 0;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = own_alloc(size + 1);
    if (size)
        REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, size, source, NULL);
    return source;
}

/* The caller frees them. -w keeps the compiler from repeating its warnings. */
static char *options_with_info(cl_program program, cl_device_id device)
{
    static const char more[] = "-w -cl-kernel-arg-info ";
    size_t size = 0;
    REAL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &size);
    char *options = own_alloc(sizeof more + size);
    memcpy(options, more, sizeof more);
    if (size)
        REAL(clGetProgramBuildInfo)
    (program, device, CL_PROGRAM_BUILD_OPTIONS, size, options + strlen(more), NULL);
    return options;
}

/* NULL if it cannot be built. */
static cl_program build_copy(cl_program program, const char *source)
{
    enum { MOST_DEVICES = 64 };
    cl_context context = NULL;
    cl_device_id devices[MOST_DEVICES];
    REAL(clGetProgramInfo)(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    if (!*source || REAL(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices,
                                           NULL) != CL_SUCCESS)
        return NULL;
    cl_program copy = REAL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    char *options = options_with_info(program, devices[0]);
    if (copy && REAL(clBuildProgram)(copy, 1, devices, options, NULL, NULL) != CL_SUCCESS) {
        REAL(clReleaseProgram)(copy);
        copy = NULL;
    }
    own_free(options);
    return copy;
}

parameter parameter_of(cl_kernel kernel, const char *name, cl_uint index, bool at_any_cost)
{
    parameter found = parameter_as_built(kernel, index);
    if (found.takes != PARAMETER_UNKNOWN)
        return found;
    char *source = source_of(program_of(kernel));
    const bool is_worth_it = at_any_cost || source_shows_pointer(source, name, index);
    cl_program copy = is_worth_it ? build_copy(program_of(kernel), source) : NULL;
    own_free(source);
    if (!copy)
        return found;
    cl_kernel twin = REAL(clCreateKernel)(copy, name, NULL);
    if (twin) {
        found = parameter_as_built(twin, index);
        REAL(clReleaseKernel)(twin);
    }
    REAL(clReleaseProgram)(copy);
    return found;
}

bool program_may_follow_pointers(cl_kernel kernel)
{
    char *source = source_of(program_of(kernel));
    const bool may_follow = !*source || source_may_follow_pointers(source);
    own_free(source);
    return may_follow;
}
