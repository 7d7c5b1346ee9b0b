/* The double's memory. With unified addressing a device address faults on the host, and without it
 * is only a number. Its bytes are kept elsewhere. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

enum { JUNK = 0xA5, ALIGNMENT = 256 };

static block *blocks;
static char *last_freed;
static uintptr_t first_number = GRANULE;
static size_t device_limit = DOUBLE_CARD_BYTES, pinned_limit = SIZE_MAX;

static uintptr_t align(uintptr_t address)
{
    return (address + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static uintptr_t first_free_number(size_t size)
{
    uintptr_t start = align(first_number);
    for (const block *each = blocks; each;) {
        const bool overlaps =
            each->device && start < each->device + each->size && each->device < start + size;
        if (overlaps)
            start = align(each->device + each->size);
        each = overlaps ? blocks : each->next;
    }
    return start;
}

static uintptr_t choose_device_address(const block *made, bool mapped)
{
    if (!is_unified())
        return mapped ? first_free_number(made->size) : 0;
    return (uintptr_t)(made->kind == ON_DEVICE
                           ? system_reserve_granules(last_freed, in_granules(made->size))
                           : made->bytes);
}

static void unmap_block(const block *gone)
{
    if (gone->bytes && gone->kind != REGISTERED)
        system_unmap(gone->bytes, gone->size);
    if (gone->device && gone->kind == ON_DEVICE && is_unified()) {
        last_freed = (char *)gone->device;
        system_unmap(last_freed, in_granules(gone->size));
    }
}

/* Adds a block of the kind and size in `made`, and fills in the rest. */
static fy_cu_result allocate(block *made, bool mapped)
{
    CONTEXT_CALL;
    TRY(made->size > 0 ? check_unsafe_call() : misuse(FY_CUDA_ERROR_INVALID_VALUE));
    const bool pinned = is_pinned(made->kind);
    size_t *live = pinned ? &counts.pinned_bytes : &counts.device_bytes;
    const size_t limit = pinned ? pinned_limit : device_limit;
    if (made->size > limit || *live > limit - made->size)
        return FY_CUDA_ERROR_OUT_OF_MEMORY;

    if (made->kind != REGISTERED)
        made->bytes = system_map(made->size);
    made->device = made->bytes ? choose_device_address(made, mapped) : 0;
    block *kept = made->bytes && (made->device || !mapped) ? malloc(sizeof *kept) : NULL;
    if (!kept) {
        unmap_block(made);
        return FY_CUDA_ERROR_OUT_OF_MEMORY;
    }
    if (made->kind != REGISTERED)
        memset(made->bytes, JUNK, made->size);
    made->next = blocks;
    made->owner = current_context();
    *kept = *made;
    blocks = kept;
    *live += made->size;
    ++*(pinned ? &counts.pinned_blocks : &counts.device_blocks);
    counts.allocations++;
    return FY_CUDA_SUCCESS;
}

static void destroy_block(block **link)
{
    block *gone = *link;
    *link = gone->next;
    *(is_pinned(gone->kind) ? &counts.pinned_bytes : &counts.device_bytes) -= gone->size;
    --*(is_pinned(gone->kind) ? &counts.pinned_blocks : &counts.device_blocks);
    unmap_block(gone);
    free(gone);
}

/* Like the real calls, this first waits for the whole device. One call frees ON_DEVICE and MANAGED.
 */
static fy_cu_result release(block_kind kind, uintptr_t address)
{
    CONTEXT_CALL;
    TRY(check_unsafe_call());
    run_all_work(current_context());
    for (block **link = &blocks; *link; link = &(*link)->next) {
        const block *each = *link;
        const bool named = is_pinned(kind) ? each->kind == kind && (uintptr_t)each->bytes == address
                                           : !is_pinned(each->kind) && each->device == address;
        if (named && each->owner == current_context()) {
            destroy_block(link);
            return FY_CUDA_SUCCESS;
        }
    }
    return misuse(FY_CUDA_ERROR_INVALID_VALUE);
}

void destroy_memory(const context *owner)
{
    for (block **link = &blocks; *link;)
        if ((*link)->owner == owner)
            destroy_block(link);
        else
            link = &(*link)->next;
}

const block *find_on_device(uintptr_t address)
{
    const block *each = blocks;
    while (each && (!each->device || address - each->device >= each->size))
        each = each->next;
    return each;
}

const block *find_on_host(const void *address)
{
    const block *each = blocks;
    while (each &&
           (each->kind == ON_DEVICE || (uintptr_t)address - (uintptr_t)each->bytes >= each->size))
        each = each->next;
    return each;
}

static fy_cu_result allocate_for_kernels(block_kind kind, fy_cu_address *address, size_t size)
{
    block made = {.kind = kind, .size = size};
    TRY(allocate(&made, true));
    *address = made.device;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuMemAlloc_v2(fy_cu_address *address, size_t size)
{
    return allocate_for_kernels(ON_DEVICE, address, size);
}

fy_cu_result HOST_DRIVER_ABI cuMemAllocManaged(fy_cu_address *address, size_t size, unsigned flags)
{
    DRIVER_CALL;
    if (flags != FY_CU_MEM_ATTACH_GLOBAL)
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    return is_unified() ? allocate_for_kernels(MANAGED, address, size)
                        : FY_CUDA_ERROR_NOT_SUPPORTED;
}

fy_cu_result HOST_DRIVER_ABI cuMemFree_v2(fy_cu_address address)
{
    return release(ON_DEVICE, (uintptr_t)address);
}

fy_cu_result HOST_DRIVER_ABI cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    block made = {.kind = PINNED, .size = size};
    TRY(allocate(&made, flags & FY_CU_MEMHOSTALLOC_DEVICEMAP));
    *address = made.bytes;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuMemFreeHost(void *address)
{
    return release(PINNED, (uintptr_t)address);
}

/* Its flags have the values of cuMemHostAlloc's. */
fy_cu_result HOST_DRIVER_ABI cuMemHostRegister_v2(void *address, size_t size, unsigned flags)
{
    block made = {.kind = REGISTERED, .bytes = address, .size = size};
    return allocate(&made, flags & FY_CU_MEMHOSTALLOC_DEVICEMAP);
}

fy_cu_result HOST_DRIVER_ABI cuMemHostUnregister(void *address)
{
    return release(REGISTERED, (uintptr_t)address);
}

fy_cu_result HOST_DRIVER_ABI cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CONTEXT_CALL;
    *total = DOUBLE_CARD_BYTES;
    *available = device_limit > counts.device_bytes ? device_limit - counts.device_bytes : 0;
    return FY_CUDA_SUCCESS;
}

void double_limit_memory(size_t device_bytes, size_t pinned_bytes)
{
    LOCKED;
    device_limit = device_bytes < DOUBLE_CARD_BYTES ? device_bytes : DOUBLE_CARD_BYTES;
    pinned_limit = pinned_bytes;
}

void double_number_from(const void *host_address)
{
    LOCKED;
    first_number = host_address ? (uintptr_t)host_address : GRANULE;
}
