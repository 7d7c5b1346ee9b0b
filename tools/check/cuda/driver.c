#include "driver.h"

struct driver driver;

/* The driver answers with zeros for an address that it does not know. */
static bool ask_two(uintptr_t address, CUpointer_attribute first, void *first_answer,
                    CUpointer_attribute second, void *second_answer)
{
    CUpointer_attribute questions[] = {first, second};
    void *answers[] = {first_answer, second_answer};
    return driver.cuPointerGetAttributes(2, questions, answers, address) == CUDA_SUCCESS;
}

bool driver_knows(uintptr_t address, memory_kind *kind)
{
    unsigned type = 0, is_managed = 0;
    if (!ask_two(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, &type, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                 &is_managed) ||
        !type)
        return false;
    if (is_managed)
        *kind = MEMORY_SHARED;
    else
        *kind = type == CU_MEMORYTYPE_HOST ? MEMORY_PINNED : MEMORY_DEVICE;
    return true;
}

memory_kind device_or_shared(uintptr_t address)
{
    memory_kind kind = MEMORY_SHARED;
    return driver_knows(address, &kind) && kind == MEMORY_DEVICE ? MEMORY_DEVICE : MEMORY_SHARED;
}

size_t size_from(uintptr_t address)
{
    CUdeviceptr start = 0;
    size_t size = 0;
    if (!ask_two(address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, &start,
                 CU_POINTER_ATTRIBUTE_RANGE_SIZE, &size) ||
        address - start >= size)
        return 0;
    return size - (address - start);
}

bool reaches_pageable(CUcontext context)
{
    static _Thread_local struct {
        CUcontext context;
        int answer;
    } last;
    CUdevice device = 0;
    if (!context || context != last.context) {
        last.context = context && driver.cuCtxGetDevice(&device) == CUDA_SUCCESS ? context : NULL;
        driver.cuDeviceGetAttribute(&last.answer, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                                    device);
    }
    return last.answer;
}
