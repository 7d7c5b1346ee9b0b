/* Lets one source be built as C, for the cpu device, or by nvcc, for both it and the GPU. ferry
 * needs none of this: a CUDA program launches its own kernels as it always has. */
#ifndef KERNEL_H
#define KERNEL_H

#include <ferry.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What test runners take for "skipped". */
enum { EXIT_NO_GPU = 77 };

static inline void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "error: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static inline void require_ok(ferry_status status)
{
    if (status != FERRY_OK)
        require(false, ferry_last_error());
}

static inline void *require_made(void *made)
{
    if (!made)
        require(false, ferry_last_error());
    return made;
}

static inline ferry_mirror *require_sent(ferry_mirror *mirror)
{
    return (ferry_mirror *)require_made(mirror);
}

static inline void *require_memory(void *memory)
{
    require(memory != NULL, "out of memory");
    return memory;
}

/* NULL stands for the host. */
static inline bool is_gpu(const ferry_device *device)
{
    return device && strncmp(ferry_device_name(device), "cuda", 4) == 0;
}

#ifdef __CUDACC__

/* Marks a function that kernels call. */
#define SHARED static inline __host__ __device__

static inline void require_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        require(false, cudaGetErrorString(error));
}

static inline const char *why_no_gpu(void)
{
    int count;
    return cudaGetDeviceCount(&count) == cudaSuccess ? NULL : "CUDA finds no GPU that it can use";
}

#define GPU_ENTRY(name, type)                                               \
    static __global__ void name##_on_gpu(type *argument, size_t count)      \
    {                                                                       \
        const size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x; \
        if (index < count)                                                  \
            name(argument, index);                                          \
    }

#define GPU_LAUNCH(name, argument, count)                                 \
    name##_on_gpu<<<(unsigned)(count / 128 + 1), 128>>>(argument, count); \
    require_cuda(cudaGetLastError())

#else

#define SHARED static inline
#define GPU_ENTRY(name, type)
#define GPU_LAUNCH(name, argument, count)

static inline const char *why_no_gpu(void)
{
    return "this program was built without nvcc";
}

#endif

/* Begins a kernel's body, which LAUNCH runs once for each `index` below its count. */
#define KERNEL(name, type, argument, index)                                            \
    SHARED void name(type *argument, size_t index);                                    \
    GPU_ENTRY(name, type)                                                              \
    static void name##_launch(const ferry_device *device, void *address, size_t count) \
    {                                                                                  \
        if (is_gpu(device)) {                                                          \
            GPU_LAUNCH(name, (type *)address, count);                                  \
            return;                                                                    \
        }                                                                              \
        for (size_t i = 0; i < count; i++)                                             \
            name((type *)address, i);                                                  \
    }                                                                                  \
    SHARED void name(type *argument, size_t index)

#define LAUNCH(device, name, address, count) name##_launch(device, address, count)

/* Opens "cpu" or "cuda". With no name, it takes the GPU if there is one. */
static inline ferry_device *choose_device(const char *name)
{
    if (!name || !*name)
        name = why_no_gpu() ? "cpu" : "cuda";
    const bool gpu = strcmp(name, "cuda") == 0;
    require(gpu || strcmp(name, "cpu") == 0, "the device must be cpu or cuda");
    if (gpu && why_no_gpu()) {
        fprintf(stderr, "error: %s\n", why_no_gpu());
        exit(EXIT_NO_GPU);
    }
    ferry_device *device = ferry_open(name);
    require(device != NULL, ferry_last_error());
    return device;
}

/* Opens the device that EXAMPLE_DEVICE names, or else the best, and says which. */
static inline ferry_device *open_example_device(void)
{
    ferry_device *device = choose_device(getenv("EXAMPLE_DEVICE"));
    if (is_gpu(device) || !why_no_gpu())
        printf("Running on %s (%s).\n", ferry_device_name(device), ferry_device_model(device));
    else
        printf("Running on %s: %s.\n", ferry_device_name(device), why_no_gpu());
    return device;
}

#endif
