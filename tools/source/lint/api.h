/* What lint knows of CUDA's, OpenCL's and the C library's functions. */
#ifndef TOOLS_LINT_API_H
#define TOOLS_LINT_API_H

#include "source/parser.h"

/* Where a block of memory is, and so who may use it and what frees it. They are in order,
 * from the host's own to the device's. */
typedef enum memory {
    MEMORY_UNKNOWN,
    MEMORY_STACK,
    MEMORY_STATIC,
    MEMORY_MALLOC,
    MEMORY_NEW,
    MEMORY_HOST_VECTOR,
    MEMORY_PINNED,
    MEMORY_MANAGED,
    MEMORY_DEVICE,
    MEMORY_DEVICE_VECTOR,
    MEMORY_SYMBOL, /* a __device__ or __constant__ variable */
    MEMORY_BUFFER, /* a cl_mem */
    MEMORY_SVM
} memory;

bool is_pageable(memory kind);
bool is_device_only(memory kind);

/* As in "memory from malloc". */
const char *memory_name(memory kind);

/* From cl.h. */
enum { CL_USE_HOST_PTR = 1 << 3, CL_COPY_HOST_PTR = 1 << 5, CL_SVM_FINE_GRAIN = 1 << 10 };

typedef enum action {
    ACTION_NONE, /* it only uses its arguments, and keeps none */
    ACTION_ALLOCATE,
    ACTION_LOOK_UP, /* it gives the address of memory that something else owns */
    ACTION_RELEASE,
    ACTION_RETAIN,
    ACTION_COPY, /* with no source, it fills */
    ACTION_REGISTER,
    ACTION_MAP,
    ACTION_UNMAP,
    ACTION_SET_ARGUMENT,
    ACTION_LAUNCH,
    ACTION_ADOPT,  /* memory may be freed from now on with no call that names it */
    ACTION_REPLAY, /* a graph may allocate again at the addresses that it gave before */
    ACTION_QUERY,  /* it asks what kind of memory it is, so the program may cope with any */
    ACTION_EXIT
} action;

/* `roles` has a letter for each argument:
 *   o  where a new address is stored     x  the pointer that it is about     s  a size in bytes
 *   t  the destination, f the source     T, F  the same as a cl_mem or a symbol
 *   i  an offset in the destination      j  one in the source                k  a cudaMemcpyKind
 *   p  the destination's pitch           q  the source's                     P  where a pitch is
 * stored n  how many times the size           b  whether it blocks                m  cl_mem_flags
 *   K  a kernel                          a  an argument's index              A  a list of arguments
 *   e  where a status is stored          -  anything else
 * `sides` says where the destination and the source must be: h on the host, d on the device, y in a
 * symbol, k as the cudaMemcpyKind says, c wherever the host's processor can reach, ? anywhere. */
typedef struct api {
    const char *pattern, *roles;
    action does;
    memory kind; /* what it allocates or frees */
    const char *sides;
    bool never_waits; /* for work on the device */
} api;

/* NULL for any other function, such as the program's own of the same name. */
const api *api_of(CXCursor call);

/* The null cursor if the function has no such argument. */
CXCursor api_argument(const api *known, CXCursor call, char role);

/* Whether it is CUDA's or OpenCL's, and not the C library's. */
bool is_gpu_api(const api *known);
bool is_opencl(const api *known);

#endif
