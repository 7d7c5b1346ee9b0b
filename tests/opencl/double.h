/* A stand-in for OpenCL, with one device, and the calls that steer it. ferry finds it in a program
 * that is linked to it.
 *
 * It is as unkind as the specification allows. Commands run only when something waits for them, and
 * memory gets its room only when a command first uses it. It compiles nothing, and emulates
 * ferry's own kernels. Any other has the parameters of FERRY_MIRROR, and does not say what they
 * are. */
#ifndef CL_DOUBLE_H
#define CL_DOUBLE_H

#include "backend/opencl/api.h"

#pragma GCC visibility push(default)

#define CL_DOUBLE_PROTOTYPE(name, result, ...) result cl##name(__VA_ARGS__);
FY_OPENCL_FUNCTIONS(CL_DOUBLE_PROTOTYPE)

#define CL_DOUBLE_MODEL "Test double"
#define CL_DOUBLE_LARGEST ((size_t)64 << 20)

/* As after a kernel's fault: in each context that there is now, commands are dropped, and calls
 * that need the device fail with `result`. */
void cl_double_break(fy_cl_result result);

/* `refuse` is given each call's name first. If it returns nonzero, the call fails with that. */
void cl_double_intercept(int (*refuse)(const char *call));

/* The most bytes that may have room at once. A command that needs more ends with
 * CL_MEM_OBJECT_ALLOCATION_FAILURE, which only its event shows. */
void cl_double_limit_memory(size_t bytes);

/* Later pointers are this far past a page's start. */
void cl_double_skew(size_t bytes);

/* Its handle lasts until clReleaseKernel. */
fy_cl_kernel cl_double_kernel(fy_cl_context context);

typedef struct cl_double_counts {
    size_t objects;        /* references to them, and SVM allocations */
    size_t pending_copies; /* fills and kernels too */
    size_t misuses;        /* calls with a bad handle or range, and frees of memory in use */
} cl_double_counts;

cl_double_counts cl_double_count(void);

#pragma GCC visibility pop

#endif
