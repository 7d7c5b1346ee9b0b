/* What the CUDA test programs share. */
#ifndef TESTS_CHECK_CUDA_PROGRAM_H
#define TESTS_CHECK_CUDA_PROGRAM_H

#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static int failed;

static inline void expect(bool holds, const char *what)
{
    if (!holds)
        fprintf(stderr, "failed: %s\n", what);
    failed |= !holds;
}

#define EXPECT(condition) expect(condition, #condition)

/* For either interface. */
#define CHECK(call) expect((int)(call) == 0, #call)

static inline void open_device()
{
    if (cudaSetDevice(0) != cudaSuccess)
        exit(77);
}

static inline int *new_ints(size_t count)
{
    int *ints = nullptr;
    CHECK(cudaMalloc(&ints, count * sizeof *ints));
    return ints;
}

static inline cudaStream_t new_stream()
{
    cudaStream_t stream = nullptr;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

/* A device copy of the object's bytes. */
template <class T> T *upload(const T &object)
{
    T *copy = nullptr;
    CHECK(cudaMalloc(&copy, sizeof object));
    CHECK(cudaMemcpy((void *)copy, (const void *)&object, sizeof object, cudaMemcpyHostToDevice));
    return copy;
}

static inline CUmemAllocationProp on_first_device()
{
    CUmemAllocationProp where = {};
    where.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    where.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    return where;
}

#endif
