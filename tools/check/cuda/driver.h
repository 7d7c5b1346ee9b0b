/* The adapter's own questions to the driver. None of them waits for the device or disturbs a stream
 * capture. One that has a callback is within the program's call, and so is not heard. */
#ifndef CHECK_CUDA_DRIVER_H
#define CHECK_CUDA_DRIVER_H

#include "check/events.h"

#include <cuda.h>

#define DRIVER_FUNCTIONS(X)           \
    X(cuCtxGetDevice)                 \
    X(cuDeviceGetAttribute)           \
    X(cuFuncGetParamInfo)             \
    X(cuGraphChildGraphNodeGetGraph)  \
    X(cuGraphEventRecordNodeGetEvent) \
    X(cuGraphEventWaitNodeGetEvent)   \
    X(cuGraphGetNodes)                \
    X(cuGraphMemAllocNodeGetParams)   \
    X(cuGraphNodeGetType)             \
    X(cuKernelGetParamInfo)           \
    X(cuLibraryGetGlobal)             \
    X(cuModuleGetGlobal_v2)           \
    X(cuPointerGetAttributes)         \
    X(cuStreamIsCapturing)

#define DECLARE_POINTER(name) __typeof__(name) *name;
extern struct driver {
    DRIVER_FUNCTIONS(DECLARE_POINTER)
} driver;

bool driver_knows(uintptr_t address, memory_kind *kind);

/* For a pool's block or a mapping, which may be of host memory. The host need not have been granted
 * access to that, so it is never called pinned, which would let the engine read it. */
memory_kind device_or_shared(uintptr_t address);

/* From the address to the end of its allocation, or 0. */
size_t size_from(uintptr_t address);

/* Whether kernels of this context, which is current, can follow any host pointer. A thread with
 * none is about to be given the first device's. */
bool reaches_pageable(CUcontext context);

#endif
