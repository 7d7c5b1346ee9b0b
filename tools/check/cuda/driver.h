/* The adapter's own questions to the driver. None of them has a callback, waits for the device, or
 * disturbs a stream capture. */
#ifndef CHECK_CUDA_DRIVER_H
#define CHECK_CUDA_DRIVER_H

#include "check/events.h"

#include <cuda.h>

#define DRIVER_FUNCTIONS(X)   \
    X(cuCtxGetDevice)         \
    X(cuDeviceGetAttribute)   \
    X(cuFuncGetParamInfo)     \
    X(cuKernelGetParamInfo)   \
    X(cuPointerGetAttributes) \
    X(cuStreamIsCapturing)

#define DECLARE_POINTER(name) __typeof__(name) *name;
extern struct driver {
    DRIVER_FUNCTIONS(DECLARE_POINTER)
} driver;

bool driver_knows(uintptr_t address, memory_kind *kind);

/* From the address to the end of its allocation, or 0. */
size_t size_from(uintptr_t address);

/* Whether kernels of this context, which is current, can follow any host pointer. */
bool reaches_pageable(CUcontext context);

#endif
