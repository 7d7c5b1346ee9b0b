/* Copies to and from the double's memory, and questions about it. */
#include "state.h"

#include <string.h>

/* Where a device range's bytes are kept, or NULL unless it is within one block. */
static char *find_bytes(uintptr_t address, size_t size)
{
    const block *found = find_on_device(address);
    if (!found || size > found->size - (address - found->device))
        return NULL;
    return found->bytes + (address - found->device);
}

/* Only unified addressing lets one context name another's memory. */
static bool is_visible(const block *checked)
{
    return checked && (is_unified() || checked->owner == current_context());
}

char *device_side(fy_cu_address address, size_t size)
{
    return is_visible(find_on_device((uintptr_t)address)) ? find_bytes((uintptr_t)address, size)
                                                          : NULL;
}

/* Pageable memory will do. The driver might copy it at once and might not, so here it never does.
 * A range may not begin in a pinned block and run out of it. */
static void *host_side(const void *address, size_t size)
{
    const block *found = find_on_host(address);
    if (found)
        return size <= found->size - (size_t)((const char *)address - found->bytes)
                   ? (void *)address
                   : NULL;
    return is_unified() && find_on_device((uintptr_t)address) ? NULL : (void *)address;
}

static fy_cu_result queue_copy(void *to, const void *from, size_t size, fy_cu_stream stream)
{
    if (!to || !from)
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    return enqueue(stream, (task){.to = to, .from = from, .size = size});
}

fy_cu_result HOST_DRIVER_ABI cuMemcpyHtoDAsync_v2(fy_cu_address to, const void *from, size_t size,
                                                  fy_cu_stream stream)
{
    CONTEXT_CALL;
    return queue_copy(device_side(to, size), host_side(from, size), size, stream);
}

fy_cu_result HOST_DRIVER_ABI cuMemcpyDtoHAsync_v2(void *to, fy_cu_address from, size_t size,
                                                  fy_cu_stream stream)
{
    CONTEXT_CALL;
    return queue_copy(host_side(to, size), device_side(from, size), size, stream);
}

fy_cu_result HOST_DRIVER_ABI cuMemcpyDtoDAsync_v2(fy_cu_address to, fy_cu_address from, size_t size,
                                                  fy_cu_stream stream)
{
    CONTEXT_CALL;
    if (to < from + size && from < to + size)
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    return queue_copy(device_side(to, size), device_side(from, size), size, stream);
}

fy_cu_result HOST_DRIVER_ABI cuMemsetD8Async(fy_cu_address to, unsigned char value, size_t size,
                                             fy_cu_stream stream)
{
    CONTEXT_CALL;
    const task fill = {.to = device_side(to, size), .size = size, .value = value};
    return fill.to ? enqueue(stream, fill) : misuse(FY_CUDA_ERROR_INVALID_VALUE);
}

int double_read(void *to, const void *device, size_t size)
{
    LOCKED;
    const char *bytes = find_bytes((uintptr_t)device, size);
    if (bytes)
        memcpy(to, bytes, size);
    return bytes == NULL;
}

int double_write(void *device, const void *from, size_t size)
{
    LOCKED;
    char *bytes = find_bytes((uintptr_t)device, size);
    if (bytes)
        memcpy(bytes, from, size);
    return bytes == NULL;
}

/* ---- Questions, to which "no" is not a misuse ------------------------------------------------ */

static unsigned memory_type(const block *found)
{
    if (!found)
        return 0;
    return is_pinned(found->kind) ? FY_CU_MEMORYTYPE_HOST : FY_CU_MEMORYTYPE_DEVICE;
}

static fy_cu_result answer(const block *found, fy_cu_enum question, void *said)
{
    enum { NO_DEVICE = -2 };
    switch (question) {
    case FY_CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)said = memory_type(found);
        return FY_CUDA_SUCCESS;
    case FY_CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)said = found && found->kind == MANAGED;
        return FY_CUDA_SUCCESS;
    case FY_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)said = found ? device_of(found->owner) : NO_DEVICE;
        return FY_CUDA_SUCCESS;
    case FY_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(fy_cu_address *)said = found ? found->device : 0;
        return FY_CUDA_SUCCESS;
    case FY_CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)said = found ? found->size : 0;
        return FY_CUDA_SUCCESS;
    default:
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    }
}

fy_cu_result HOST_DRIVER_ABI cuPointerGetAttributes(unsigned count, fy_cu_enum *questions,
                                                    void **answers, fy_cu_address address)
{
    LOCKED;
    if (!is_started())
        return FY_CUDA_ERROR_NOT_INITIALIZED;
    if (!is_unified())
        return FY_CUDA_ERROR_INVALID_CONTEXT;
    const block *found = find_on_device((uintptr_t)address);
    for (fy_cu_enum *question = questions; question < questions + count; question++)
        TRY(answer(found, *question, *answers++));
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuMemGetAddressRange_v2(fy_cu_address *base, size_t *size,
                                                     fy_cu_address address)
{
    CONTEXT_CALL;
    const block *found = find_on_device((uintptr_t)address);
    if (!is_visible(found) || is_pinned(found->kind))
        return FY_CUDA_ERROR_NOT_FOUND;
    if (base)
        *base = found->device;
    if (size)
        *size = found->size;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuMemHostGetFlags(unsigned *flags, void *address)
{
    CONTEXT_CALL;
    const block *found = find_on_host(address);
    if (!is_visible(found) || found->kind != PINNED)
        return FY_CUDA_ERROR_INVALID_VALUE;
    *flags = found->device ? FY_CU_MEMHOSTALLOC_DEVICEMAP : 0;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuMemHostGetDevicePointer_v2(fy_cu_address *mapped, void *address,
                                                          unsigned flags)
{
    CONTEXT_CALL;
    const block *found = find_on_host(address);
    if (flags != 0 || !is_visible(found) || !is_pinned(found->kind) || !found->device)
        return FY_CUDA_ERROR_INVALID_VALUE;
    *mapped = found->device + ((uintptr_t)address - (uintptr_t)found->bytes);
    return FY_CUDA_SUCCESS;
}
