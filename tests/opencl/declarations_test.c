/* Holds our declarations of OpenCL against CL/cl.h. If it compiles, it has passed. */
#include "backend/opencl/api.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name " differs from cl.h's");
FY_OPENCL_CONSTANTS(SAME_VALUE)

#define SAME_TYPE(name, result, ...)                                                            \
    _Static_assert(_Generic(&cl##name, result(FY_DRIVER_CALL *)(__VA_ARGS__) : 1, default : 0), \
                   "the type of cl" #name " differs from cl.h's");
FY_OPENCL_FUNCTIONS(SAME_TYPE)

_Static_assert(sizeof(fy_cl_region) == sizeof(cl_buffer_region) &&
                   offsetof(fy_cl_region, size) == offsetof(cl_buffer_region, size),
               "a region differs from cl.h's");
