/* The double's answers about its platform, device, queues and kernels. */
#include "state.h"

#include <string.h>

#define QUESTION fy_cl_enum question, size_t capacity, void *to, size_t *size
#define SAY(type, value) answer((const void *)&(type){value}, sizeof(type), capacity, to, size)
#define SAY_TEXT(text) answer(text, sizeof(text), capacity, to, size)

enum { ARGUMENTS = 2 };

static char platform, device; /* only their addresses matter */

fy_cl_result answer(const void *value, size_t size, size_t capacity, void *to, size_t *size_said)
{
    if (to && capacity < size)
        return FY_CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (size_said)
        *size_said = size;
    return FY_CL_SUCCESS;
}

fy_cl_result clGetPlatformIDs(UNUSED uint32_t capacity, fy_cl_platform *platforms, uint32_t *count)
{
    LOCKED;
    TRY(intercept(__func__));
    *platforms = (fy_cl_platform)&platform;
    *count = 1;
    return FY_CL_SUCCESS;
}

fy_cl_result clGetDeviceIDs(UNUSED fy_cl_platform asked, fy_cl_flags type, UNUSED uint32_t capacity,
                            fy_cl_device *devices, uint32_t *count)
{
    LOCKED;
    TRY(intercept(__func__));
    if (type != FY_CL_DEVICE_TYPE_GPU)
        return FY_CL_DEVICE_NOT_FOUND;
    *devices = (fy_cl_device)&device;
    *count = 1;
    return FY_CL_SUCCESS;
}

fy_cl_result clGetDeviceInfo(UNUSED fy_cl_device asked, QUESTION)
{
    LOCKED;
    TRY(intercept(__func__));
    switch (question) {
    case FY_CL_DEVICE_NAME:
        return SAY_TEXT(CL_DOUBLE_MODEL);
    case FY_CL_DEVICE_VERSION:
        return SAY_TEXT("OpenCL 3.0 double");
    case FY_CL_DEVICE_PLATFORM:
        return SAY(void *, &platform);
    case FY_CL_DEVICE_ADDRESS_BITS:
        return SAY(uint32_t, 8 * sizeof(void *));
    case FY_CL_DEVICE_MEM_BASE_ADDR_ALIGN:
        return SAY(uint32_t, 8 * 512);
    case FY_CL_DEVICE_SVM_CAPABILITIES:
        return SAY(uint64_t, FY_CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    case FY_CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return SAY(uint64_t, CL_DOUBLE_LARGEST);
    case FY_CL_DEVICE_GLOBAL_MEM_SIZE:
        return SAY(uint64_t, 4 * CL_DOUBLE_LARGEST);
    default:
        return misuse(FY_CL_INVALID_VALUE);
    }
}

fy_cl_result clGetCommandQueueInfo(fy_cl_queue queue, QUESTION)
{
    LOCKED;
    TRY(begin(__func__, queue, QUEUE));
    if (question == FY_CL_QUEUE_PROPERTIES)
        return SAY(fy_cl_flags, 0);
    return question == FY_CL_QUEUE_DEVICE ? SAY(void *, &device)
                                          : SAY(void *, ((object *)queue)->context);
}

/* ---- Kernels --------------------------------------------------------------------------------- */

fy_cl_result clGetKernelInfo(fy_cl_kernel kernel, QUESTION)
{
    LOCKED;
    TRY(begin(__func__, kernel, KERNEL));
    return question == FY_CL_KERNEL_NUM_ARGS ? SAY(uint32_t, ARGUMENTS)
                                             : SAY(void *, ((object *)kernel)->context);
}

fy_cl_result clGetKernelArgInfo(fy_cl_kernel kernel, UNUSED uint32_t index,
                                UNUSED fy_cl_enum question, UNUSED size_t capacity, UNUSED void *to,
                                UNUSED size_t *size)
{
    LOCKED;
    TRY(begin(__func__, kernel, KERNEL));
    return FY_CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

fy_cl_result clGetProgramBuildInfo(fy_cl_program program, UNUSED fy_cl_device asked,
                                   UNUSED fy_cl_enum question, size_t capacity, void *to,
                                   size_t *size)
{
    LOCKED;
    TRY(begin(__func__, program, PROGRAM));
    return SAY_TEXT("");
}
