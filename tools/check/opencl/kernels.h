/* The record of a kernel, with the arguments that it has been given.
 *
 * OpenCL lets only one thread at a time set a kernel's arguments, so the record needs no lock. */
#ifndef CHECK_OPENCL_KERNELS_H
#define CHECK_OPENCL_KERNELS_H

#include "check/opencl/adapter.h"

/* What is known of a parameter. Each is found out once, since that can be slow. */
typedef struct inquiry {
    parameter declared;
    bool was_asked, was_rebuilt;
} inquiry;

typedef struct kernel {
    cl_kernel object;
    char *name;
    enum { UNREAD, MAY_FOLLOW, CANNOT_FOLLOW } source;
    inquiry *parameters;
    cl_uint count;
    argument arguments[]; /* and after `count`, the SVM that it reaches indirectly */
} kernel;

/* NULL if the kernel is unknown or released. */
kernel *record_of(const char *call, cl_kernel object);

/* Copies its bytes. */
void keep_argument(argument *kept, argument given);

/* `at_any_cost` is as for parameter_of. */
const parameter *declared(kernel *record, cl_uint index, bool at_any_cost);

#endif
