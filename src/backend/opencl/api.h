/* The part of OpenCL that ferry uses, so that it builds with no OpenCL header. A test holds these
 * lists against CL/cl.h. */
#ifndef FY_OPENCL_API_H
#define FY_OPENCL_API_H

#include "os/library.h"

#include <stddef.h>
#include <stdint.h>

typedef int32_t fy_cl_result;
typedef uint32_t fy_cl_enum; /* cl_bool too */
typedef uint64_t fy_cl_flags;
typedef struct _cl_platform_id *fy_cl_platform;
typedef struct _cl_device_id *fy_cl_device;
typedef struct _cl_context *fy_cl_context;
typedef struct _cl_command_queue *fy_cl_queue;
typedef struct _cl_mem *fy_cl_buffer;
typedef struct _cl_event *fy_cl_event;
typedef struct _cl_program *fy_cl_program;
typedef struct _cl_kernel *fy_cl_kernel;

typedef struct fy_cl_region {
    size_t origin, size;
} fy_cl_region;

#define FY_OPENCL_ERRORS(X)                              \
    X(CL_DEVICE_NOT_FOUND, -1)                           \
    X(CL_DEVICE_NOT_AVAILABLE, -2)                       \
    X(CL_COMPILER_NOT_AVAILABLE, -3)                     \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)              \
    X(CL_OUT_OF_RESOURCES, -5)                           \
    X(CL_OUT_OF_HOST_MEMORY, -6)                         \
    X(CL_MEM_COPY_OVERLAP, -8)                           \
    X(CL_BUILD_PROGRAM_FAILURE, -11)                     \
    X(CL_MAP_FAILURE, -12)                               \
    X(CL_MISALIGNED_SUB_BUFFER_OFFSET, -13)              \
    X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, -19)             \
    X(CL_INVALID_VALUE, -30)                             \
    X(CL_INVALID_PLATFORM, -32)                          \
    X(CL_INVALID_DEVICE, -33)                            \
    X(CL_INVALID_CONTEXT, -34)                           \
    X(CL_INVALID_COMMAND_QUEUE, -36)                     \
    X(CL_INVALID_MEM_OBJECT, -38)                        \
    X(CL_INVALID_BUILD_OPTIONS, -43)                     \
    X(CL_INVALID_KERNEL_NAME, -46)                       \
    X(CL_INVALID_KERNEL, -48)                            \
    X(CL_INVALID_ARG_INDEX, -49)                         \
    X(CL_INVALID_ARG_VALUE, -50)                         \
    X(CL_INVALID_ARG_SIZE, -51)                          \
    X(CL_INVALID_KERNEL_ARGS, -52)                       \
    X(CL_INVALID_EVENT, -58)                             \
    X(CL_INVALID_OPERATION, -59)                         \
    X(CL_INVALID_BUFFER_SIZE, -61)

#define FY_OPENCL_CONSTANTS(X)                        \
    FY_OPENCL_ERRORS(X)                               \
    X(CL_SUCCESS, 0)                                  \
    X(CL_COMPLETE, 0)                                 \
    X(CL_FALSE, 0)                                    \
    X(CL_TRUE, 1)                                     \
    X(CL_DEVICE_TYPE_CPU, 1 << 1)                     \
    X(CL_DEVICE_TYPE_GPU, 1 << 2)                     \
    X(CL_DEVICE_TYPE_ACCELERATOR, 1 << 3)             \
    X(CL_DEVICE_ADDRESS_BITS, 0x100D)                 \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)           \
    X(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 0x1019)          \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)              \
    X(CL_DEVICE_NAME, 0x102B)                         \
    X(CL_DEVICE_VERSION, 0x102F)                      \
    X(CL_DEVICE_EXTENSIONS, 0x1030)                   \
    X(CL_DEVICE_PLATFORM, 0x1031)                     \
    X(CL_DEVICE_PARENT_DEVICE, 0x1042)                \
    X(CL_DEVICE_SVM_CAPABILITIES, 0x1053)             \
    X(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 1 << 0)      \
    X(CL_DEVICE_SVM_FINE_GRAIN_BUFFER, 1 << 1)        \
    X(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, 1 << 2)        \
    X(CL_CONTEXT_PLATFORM, 0x1084)                    \
    X(CL_QUEUE_CONTEXT, 0x1090)                       \
    X(CL_QUEUE_DEVICE, 0x1091)                        \
    X(CL_QUEUE_PROPERTIES, 0x1093)                    \
    X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1 << 0) \
    X(CL_MEM_READ_WRITE, 1 << 0)                      \
    X(CL_MEM_ALLOC_HOST_PTR, 1 << 4)                  \
    X(CL_MEM_SVM_FINE_GRAIN_BUFFER, 1 << 10)          \
    X(CL_MAP_READ, 1 << 0)                            \
    X(CL_MAP_WRITE, 1 << 1)                           \
    X(CL_BUFFER_CREATE_TYPE_REGION, 0x1220)           \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)                   \
    X(CL_KERNEL_NUM_ARGS, 0x1191)                     \
    X(CL_KERNEL_CONTEXT, 0x1193)                      \
    X(CL_KERNEL_ARG_ADDRESS_QUALIFIER, 0x1196)        \
    X(CL_KERNEL_ARG_TYPE_NAME, 0x1198)                \
    X(CL_KERNEL_ARG_ADDRESS_GLOBAL, 0x119B)           \
    X(CL_KERNEL_ARG_ADDRESS_CONSTANT, 0x119D)         \
    X(CL_KERNEL_ARG_ADDRESS_PRIVATE, 0x119E)          \
    X(CL_KERNEL_EXEC_INFO_SVM_PTRS, 0x11B6)           \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)

#define FY_OPENCL_ENUMERATOR(name, value) FY_##name = (value),
enum { FY_OPENCL_CONSTANTS(FY_OPENCL_ENUMERATOR) };

/* The parameters that end each query, and each queued command. */
#define FY_CL_ANSWER fy_cl_enum, size_t, void *, size_t *
#define FY_CL_EVENTS uint32_t, const fy_cl_event *, fy_cl_event *

/* Each function's name after "cl", what it returns, and its parameters. These are OpenCL 1.2's. */
/* clang-format off */
#define FY_OPENCL_CORE_FUNCTIONS(X)                                                                \
    X(GetPlatformIDs, fy_cl_result, uint32_t, fy_cl_platform *, uint32_t *)                        \
    X(GetDeviceIDs, fy_cl_result, fy_cl_platform, fy_cl_flags, uint32_t, fy_cl_device *,           \
      uint32_t *)                                                                                  \
    X(GetDeviceInfo, fy_cl_result, fy_cl_device, FY_CL_ANSWER)                                     \
    X(CreateContext, fy_cl_context, const intptr_t *, uint32_t, const fy_cl_device *,              \
      void (FY_DRIVER_CALL *)(const char *, const void *, size_t, void *), void *, fy_cl_result *) \
    X(RetainContext, fy_cl_result, fy_cl_context)                                                  \
    X(ReleaseContext, fy_cl_result, fy_cl_context)                                                 \
    X(CreateCommandQueue, fy_cl_queue, fy_cl_context, fy_cl_device, fy_cl_flags, fy_cl_result *)   \
    X(GetCommandQueueInfo, fy_cl_result, fy_cl_queue, FY_CL_ANSWER)                                \
    X(RetainCommandQueue, fy_cl_result, fy_cl_queue)                                               \
    X(ReleaseCommandQueue, fy_cl_result, fy_cl_queue)                                              \
    X(Flush, fy_cl_result, fy_cl_queue)                                                            \
    X(Finish, fy_cl_result, fy_cl_queue)                                                           \
    X(CreateBuffer, fy_cl_buffer, fy_cl_context, fy_cl_flags, size_t, void *, fy_cl_result *)      \
    X(CreateSubBuffer, fy_cl_buffer, fy_cl_buffer, fy_cl_flags, fy_cl_enum, const void *,          \
      fy_cl_result *)                                                                              \
    X(ReleaseMemObject, fy_cl_result, fy_cl_buffer)                                                \
    X(EnqueueReadBuffer, fy_cl_result, fy_cl_queue, fy_cl_buffer, fy_cl_enum, size_t, size_t,      \
      void *, FY_CL_EVENTS)                                                                        \
    X(EnqueueWriteBuffer, fy_cl_result, fy_cl_queue, fy_cl_buffer, fy_cl_enum, size_t, size_t,     \
      const void *, FY_CL_EVENTS)                                                                  \
    X(EnqueueCopyBuffer, fy_cl_result, fy_cl_queue, fy_cl_buffer, fy_cl_buffer, size_t, size_t,    \
      size_t, FY_CL_EVENTS)                                                                        \
    X(EnqueueFillBuffer, fy_cl_result, fy_cl_queue, fy_cl_buffer, const void *, size_t, size_t,    \
      size_t, FY_CL_EVENTS)                                                                        \
    X(EnqueueMapBuffer, void *, fy_cl_queue, fy_cl_buffer, fy_cl_enum, fy_cl_flags, size_t,        \
      size_t, FY_CL_EVENTS, fy_cl_result *)                                                        \
    X(EnqueueUnmapMemObject, fy_cl_result, fy_cl_queue, fy_cl_buffer, void *, FY_CL_EVENTS)        \
    X(EnqueueMarkerWithWaitList, fy_cl_result, fy_cl_queue, FY_CL_EVENTS)                          \
    X(WaitForEvents, fy_cl_result, uint32_t, const fy_cl_event *)                                  \
    X(GetEventInfo, fy_cl_result, fy_cl_event, FY_CL_ANSWER)                                       \
    X(ReleaseEvent, fy_cl_result, fy_cl_event)                                                     \
    X(CreateProgramWithSource, fy_cl_program, fy_cl_context, uint32_t, const char **,              \
      const size_t *, fy_cl_result *)                                                              \
    X(BuildProgram, fy_cl_result, fy_cl_program, uint32_t, const fy_cl_device *, const char *,     \
      void (FY_DRIVER_CALL *)(fy_cl_program, void *), void *)                                      \
    X(GetProgramBuildInfo, fy_cl_result, fy_cl_program, fy_cl_device, FY_CL_ANSWER)                \
    X(ReleaseProgram, fy_cl_result, fy_cl_program)                                                 \
    X(CreateKernel, fy_cl_kernel, fy_cl_program, const char *, fy_cl_result *)                     \
    X(GetKernelInfo, fy_cl_result, fy_cl_kernel, FY_CL_ANSWER)                                     \
    X(GetKernelArgInfo, fy_cl_result, fy_cl_kernel, uint32_t, FY_CL_ANSWER)                        \
    X(ReleaseKernel, fy_cl_result, fy_cl_kernel)                                                   \
    X(SetKernelArg, fy_cl_result, fy_cl_kernel, uint32_t, size_t, const void *)                    \
    X(EnqueueNDRangeKernel, fy_cl_result, fy_cl_queue, fy_cl_kernel, uint32_t, const size_t *,     \
      const size_t *, const size_t *, FY_CL_EVENTS)

/* Shared virtual memory, from OpenCL 2.0. An older loader has none of these. */
#define FY_OPENCL_SVM_FUNCTIONS(X)                                                                 \
    X(SVMAlloc, void *, fy_cl_context, fy_cl_flags, size_t, uint32_t)                              \
    X(SVMFree, void, fy_cl_context, void *)                                                        \
    X(EnqueueSVMMemcpy, fy_cl_result, fy_cl_queue, fy_cl_enum, void *, const void *, size_t,       \
      FY_CL_EVENTS)                                                                                \
    X(EnqueueSVMMemFill, fy_cl_result, fy_cl_queue, void *, const void *, size_t, size_t,          \
      FY_CL_EVENTS)                                                                                \
    X(SetKernelArgSVMPointer, fy_cl_result, fy_cl_kernel, uint32_t, const void *)                  \
    X(SetKernelExecInfo, fy_cl_result, fy_cl_kernel, fy_cl_enum, size_t, const void *)
/* clang-format on */

#define FY_OPENCL_FUNCTIONS(X) FY_OPENCL_CORE_FUNCTIONS(X) FY_OPENCL_SVM_FUNCTIONS(X)

#define FY_OPENCL_MEMBER(name, result, ...) result(FY_DRIVER_CALL *(name))(__VA_ARGS__);
typedef struct fy_opencl_api {
    FY_OPENCL_FUNCTIONS(FY_OPENCL_MEMBER)
} fy_opencl_api;

#endif
