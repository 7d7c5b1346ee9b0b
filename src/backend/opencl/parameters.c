/* Whether a kernel's parameter can take what it is about to be given. That is asked first, so that
 * a refused call leaves the arguments as they were. A driver need only tell a parameter's type if
 * the program was built with -cl-kernel-arg-info. */
#include "backend/opencl/device.h"
#include "os/error.h"

typedef struct parameter {
    bool is_known;
    fy_cl_enum space;
    char type[64]; /* "" if it is longer */
} parameter;

ferry_status fy_opencl_check_set(const char *name, fy_opencl_argument argument, fy_cl_result result)
{
    switch (result) {
    case FY_CL_SUCCESS:
        return FERRY_OK;
    case FY_CL_INVALID_ARG_INDEX:
        return fy_fail(FERRY_ERROR_ARGUMENT, "the kernel has no argument %u", argument.index);
    case FY_CL_INVALID_ARG_SIZE:
    case FY_CL_INVALID_ARG_VALUE:
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "the kernel's argument %u has the wrong type: a pointer needs a __global "
                       "pointer, and a mirror needs FERRY_MIRROR(name)",
                       argument.index);
    default:
        return fy_opencl_fail(name, "set a kernel's argument", result);
    }
}

static fy_cl_result read_parameter(fy_opencl_argument argument, parameter *said)
{
    uint32_t count = 0;
    const fy_cl_result result =
        fy_cl.GetKernelInfo(argument.kernel, FY_CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (result != FY_CL_SUCCESS)
        return result;
    if (argument.index >= count)
        return FY_CL_INVALID_ARG_INDEX;
    said->is_known =
        fy_cl.GetKernelArgInfo(argument.kernel, argument.index, FY_CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                               sizeof said->space, &said->space, NULL) == FY_CL_SUCCESS;
    if (said->is_known)
        (void)fy_cl.GetKernelArgInfo(argument.kernel, argument.index, FY_CL_KERNEL_ARG_TYPE_NAME,
                                     sizeof said->type - 1, said->type, NULL);
    return FY_CL_SUCCESS;
}

static ferry_status require(fy_opencl_argument argument, bool (*fits)(const parameter *))
{
    if (!argument.kernel)
        return fy_fail(FERRY_ERROR_ARGUMENT, "the kernel is NULL");
    FY_TRY(fy_opencl_load());
    parameter said = {0};
    fy_opencl_begin();
    const fy_cl_result result = read_parameter(argument, &said);
    fy_opencl_end();
    return fy_opencl_check_set("opencl", argument,
                               said.is_known && !fits(&said) ? FY_CL_INVALID_ARG_VALUE : result);
}

/* Images count as global too. */
static bool takes_pointer(const parameter *said)
{
    const bool is_image =
        strncmp(said->type, "image", strlen("image")) == 0 && !strchr(said->type, '*');
    return !is_image && (said->space == FY_CL_KERNEL_ARG_ADDRESS_GLOBAL ||
                         said->space == FY_CL_KERNEL_ARG_ADDRESS_CONSTANT);
}

/* The driver gives a typedef's own name, so an unknown one may be a ulong's. */
static bool takes_link(const parameter *said)
{
    static const char *const others[] = {"char", "uchar", "short", "ushort", "int",
                                         "uint", "half",  "float", "double"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strcmp(said->type, others[i]) == 0)
            return false;
    return said->space == FY_CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

ferry_status fy_opencl_require_pointer(fy_opencl_argument argument)
{
    return require(argument, takes_pointer);
}

ferry_status fy_opencl_require_link(fy_opencl_argument argument)
{
    return require(argument, takes_link);
}
