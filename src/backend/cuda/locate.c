/* Asking the driver what an address is. */
#include "backend/cuda/device.h"

typedef struct attributes {
    unsigned type, managed;
    int index;
    fy_cu_address base;
    size_t size;
} attributes;

static fy_cu_result read_attributes(const void *address, attributes *said)
{
    fy_cu_enum questions[] = {
        FY_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    FY_CU_POINTER_ATTRIBUTE_IS_MANAGED,
        FY_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, FY_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        FY_CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    };
    void *answers[] = {&said->type, &said->managed, &said->index, &said->base, &said->size};
    return fy_cu.PointerGetAttributes(sizeof questions / sizeof *questions, questions, answers,
                                      (uintptr_t)address);
}

static ferry_memory_kind kind_of(const attributes *said)
{
    if (said->managed)
        return FERRY_MEMORY_MANAGED;
    return said->type == FY_CU_MEMORYTYPE_HOST ? FERRY_MEMORY_PINNED : FERRY_MEMORY_DEVICE;
}

bool fy_cuda_locate(const void *address, fy_foreign *found)
{
    if (!fy_cuda_is_present())
        return false;
    attributes said = {0};
    const fy_cu_result result = read_attributes(address, &said);
    if (result == FY_CUDA_ERROR_INVALID_CONTEXT || result == FY_CUDA_ERROR_INVALID_VALUE)
        return fy_cuda_locate_in_contexts(address, found);
    if (result != FY_CUDA_SUCCESS || said.type == 0)
        return false;

    *found = (fy_foreign){.kind = kind_of(&said), .index = said.index < 0 ? -1 : said.index};
    /* The range is in the device's addresses, which for registered memory may not be the host's. */
    if ((uintptr_t)address - said.base < said.size) {
        found->base = (char *)(uintptr_t)said.base;
        found->size = said.size;
    }
    return true;
}
