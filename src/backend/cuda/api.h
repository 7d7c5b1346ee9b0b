/* The part of the CUDA driver API that ferry uses, so that it builds with no toolkit. A test holds
 * these lists against cuda.h. */
#ifndef FY_CUDA_API_H
#define FY_CUDA_API_H

#include "os/library.h"

#include <stddef.h>
#include <stdint.h>

/* The driver's enumerations have no negative values, so compilers make them unsigned. */
typedef unsigned fy_cu_enum;
typedef fy_cu_enum fy_cu_result;
typedef int fy_cu_device;
#if UINTPTR_MAX > UINT32_MAX
typedef unsigned long long fy_cu_address;
#else
typedef unsigned fy_cu_address;
#endif
typedef struct CUctx_st *fy_cu_context;
typedef struct CUstream_st *fy_cu_stream;
typedef struct CUevent_st *fy_cu_event;
typedef struct CUgreenCtx_st *fy_cu_green_context;
typedef struct CUmod_st *fy_cu_module;
typedef struct CUfunc_st *fy_cu_function;

#define FY_CU_STREAM_LEGACY ((fy_cu_stream)0x1)
#define FY_CU_STREAM_PER_THREAD ((fy_cu_stream)0x2)

/* Errors that every later call in the context repeats. */
#define FY_CUDA_STICKY_ERRORS(X)             \
    X(CUDA_ERROR_ECC_UNCORRECTABLE, 214)     \
    X(CUDA_ERROR_NVLINK_UNCORRECTABLE, 220)  \
    X(CUDA_ERROR_CONTAINED, 226)             \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)       \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)        \
    X(CUDA_ERROR_ASSERT, 710)                \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)  \
    X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)   \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)    \
    X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717) \
    X(CUDA_ERROR_INVALID_PC, 718)            \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)         \
    X(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)    \
    X(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810) \
    X(CUDA_ERROR_EXTERNAL_DEVICE, 911)

#define FY_CUDA_CONSTANTS(X)                            \
    FY_CUDA_STICKY_ERRORS(X)                            \
    X(CUDA_SUCCESS, 0)                                  \
    X(CUDA_ERROR_INVALID_VALUE, 1)                      \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                      \
    X(CUDA_ERROR_DEINITIALIZED, 4)                      \
    X(CUDA_ERROR_NO_DEVICE, 100)                        \
    X(CUDA_ERROR_INVALID_CONTEXT, 201)                  \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)             \
    X(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)       \
    X(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901)       \
    X(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)          \
    X(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17)      \
    X(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41)       \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_EVENT_DISABLE_TIMING, 2)                       \
    X(CU_MEMHOSTALLOC_PORTABLE, 1)                      \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                     \
    X(CU_MEMORYTYPE_HOST, 1)                            \
    X(CU_MEMORYTYPE_DEVICE, 2)                          \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)              \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)               \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)           \
    X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)        \
    X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)              \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                \
    X(CU_STREAM_CAPTURE_STATUS_NONE, 0)                 \
    X(CU_STREAM_NON_BLOCKING, 1)

#define FY_CUDA_ENUMERATOR(name, value) FY_##name = (value),
enum { FY_CUDA_CONSTANTS(FY_CUDA_ENUMERATOR) };

/* Each function's name after "cu", the version that ends its symbol, and its parameters.
 * CtxGetId is the newest, from CUDA 12.0. */
/* clang-format off */
#define FY_CUDA_FUNCTIONS(X)                                                                       \
    X(Init, , unsigned)                                                                            \
    X(GetErrorName, , fy_cu_result, const char **)                                                 \
    X(GetErrorString, , fy_cu_result, const char **)                                               \
    X(DeviceGetCount, , int *)                                                                     \
    X(DeviceGet, , fy_cu_device *, int)                                                            \
    X(DeviceGetName, , char *, int, fy_cu_device)                                                  \
    X(DeviceGetAttribute, , int *, fy_cu_enum, fy_cu_device)                                       \
    X(DeviceTotalMem, _v2, size_t *, fy_cu_device)                                                 \
    X(DevicePrimaryCtxGetState, , fy_cu_device, unsigned *, int *)                                 \
    X(DevicePrimaryCtxRetain, , fy_cu_context *, fy_cu_device)                                     \
    X(DevicePrimaryCtxRelease, _v2, fy_cu_device)                                                  \
    X(CtxGetCurrent, , fy_cu_context *)                                                            \
    X(CtxGetDevice, , fy_cu_device *)                                                              \
    X(CtxGetId, , fy_cu_context, unsigned long long *)                                             \
    X(CtxPushCurrent, _v2, fy_cu_context)                                                          \
    X(CtxPopCurrent, _v2, fy_cu_context *)                                                         \
    X(CtxSynchronize, , void)                                                                      \
    X(ThreadExchangeStreamCaptureMode, , fy_cu_enum *)                                             \
    X(StreamCreate, , fy_cu_stream *, unsigned)                                                    \
    X(StreamDestroy, _v2, fy_cu_stream)                                                            \
    X(StreamGetCtx, , fy_cu_stream, fy_cu_context *)                                               \
    X(StreamIsCapturing, , fy_cu_stream, fy_cu_enum *)                                             \
    X(StreamSynchronize, , fy_cu_stream)                                                           \
    X(EventCreate, , fy_cu_event *, unsigned)                                                      \
    X(EventDestroy, _v2, fy_cu_event)                                                              \
    X(EventRecord, , fy_cu_event, fy_cu_stream)                                                    \
    X(EventSynchronize, , fy_cu_event)                                                             \
    X(MemAlloc, _v2, fy_cu_address *, size_t)                                                      \
    X(MemFree, _v2, fy_cu_address)                                                                 \
    X(MemGetInfo, _v2, size_t *, size_t *)                                                         \
    X(MemGetAddressRange, _v2, fy_cu_address *, size_t *, fy_cu_address)                           \
    X(MemHostAlloc, , void **, size_t, unsigned)                                                   \
    X(MemHostGetDevicePointer, _v2, fy_cu_address *, void *, unsigned)                             \
    X(MemHostGetFlags, , unsigned *, void *)                                                       \
    X(MemFreeHost, , void *)                                                                       \
    X(MemcpyHtoDAsync, _v2, fy_cu_address, const void *, size_t, fy_cu_stream)                     \
    X(MemcpyDtoHAsync, _v2, void *, fy_cu_address, size_t, fy_cu_stream)                           \
    X(MemcpyDtoDAsync, _v2, fy_cu_address, fy_cu_address, size_t, fy_cu_stream)                    \
    X(MemsetD8Async, , fy_cu_address, unsigned char, size_t, fy_cu_stream)                         \
    X(ModuleLoadData, , fy_cu_module *, const void *)                                              \
    X(ModuleGetFunction, , fy_cu_function *, fy_cu_module, const char *)                           \
    X(ModuleUnload, , fy_cu_module)                                                                \
    X(LaunchKernel, , fy_cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
      unsigned, fy_cu_stream, void **, void **)                                                    \
    X(PointerGetAttributes, , unsigned, fy_cu_enum *, void **, fy_cu_address)

/* A driver before CUDA 12.4 has no green contexts, and for it this is NULL. */
#define FY_CUDA_NEWER_FUNCTIONS(X) X(StreamGetGreenCtx, , fy_cu_stream, fy_cu_green_context *)
/* clang-format on */

#define FY_CUDA_MEMBER(name, version, ...) fy_cu_result(FY_DRIVER_CALL *(name))(__VA_ARGS__);
typedef struct fy_cuda_api {
    FY_CUDA_FUNCTIONS(FY_CUDA_MEMBER)
    FY_CUDA_NEWER_FUNCTIONS(FY_CUDA_MEMBER)
} fy_cuda_api;

#endif
