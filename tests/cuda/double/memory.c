/* The double's memory. A device address faults on the host; its bytes are kept elsewhere. */
#include "state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* As on a real device, no host memory shares an aligned 2 MiB with an allocation. */
#define GRANULE ((size_t)2 << 20)
enum { JUNK = 0xA5 };

typedef struct block {
    struct block *next;
    const context *owner;
    bool pinned;
    char *address, *bytes; /* the same, if it is pinned */
    size_t size;
} block;

static block *blocks;
static char *last_freed;
static size_t device_limit = SIZE_MAX, pinned_limit = SIZE_MAX;

static size_t in_granules(size_t size)
{
    return (size + GRANULE - 1) / GRANULE * GRANULE;
}

static char *map(void *hint, size_t size, int protection)
{
    char *pages = mmap(hint, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static char *reserve_granules(size_t size)
{
    char *pages = map(last_freed, size + GRANULE, PROT_NONE);
    if (!pages)
        return NULL;
    const size_t skipped = in_granules((uintptr_t)pages) - (uintptr_t)pages;
    if (skipped > 0)
        munmap(pages, skipped);
    munmap(pages + skipped + size, GRANULE - skipped);
    return pages + skipped;
}

static void unmap_block(const block *gone)
{
    if (gone->bytes)
        munmap(gone->bytes, gone->size);
    if (gone->address && !gone->pinned) {
        munmap(gone->address, in_granules(gone->size));
        last_freed = gone->address;
    }
}

static fy_cu_result allocate(bool pinned, size_t size, void **address)
{
    CONTEXT_CALL;
    TRY(size > 0 ? check_unsafe_call() : misuse(FY_CUDA_ERROR_INVALID_VALUE));
    size_t *live = pinned ? &counts.pinned_bytes : &counts.device_bytes;
    const size_t limit = pinned ? pinned_limit : device_limit;
    if (size > limit || *live > limit - size)
        return FY_CUDA_ERROR_OUT_OF_MEMORY;

    block made = {.next = blocks, .owner = current_context(), .pinned = pinned, .size = size};
    made.address = pinned ? NULL : reserve_granules(in_granules(size));
    made.bytes = map(NULL, size, PROT_READ | PROT_WRITE);
    if (pinned)
        made.address = made.bytes;
    block *kept = made.address && made.bytes ? malloc(sizeof *kept) : NULL;
    if (!kept) {
        unmap_block(&made);
        return FY_CUDA_ERROR_OUT_OF_MEMORY;
    }
    memset(made.bytes, JUNK, size);
    *kept = made;
    blocks = kept;
    *live += size;
    ++*(pinned ? &counts.pinned_blocks : &counts.device_blocks);
    counts.allocations++;
    *address = made.address;
    return FY_CUDA_SUCCESS;
}

static void destroy_block(block **link)
{
    block *gone = *link;
    *link = gone->next;
    *(gone->pinned ? &counts.pinned_bytes : &counts.device_bytes) -= gone->size;
    --*(gone->pinned ? &counts.pinned_blocks : &counts.device_blocks);
    unmap_block(gone);
    free(gone);
}

/* Like the real calls, this first waits for the whole device. */
static fy_cu_result release(bool pinned, uintptr_t address)
{
    CONTEXT_CALL;
    TRY(check_unsafe_call());
    run_all_work(current_context());
    for (block **link = &blocks; *link; link = &(*link)->next) {
        const block *each = *link;
        if ((uintptr_t)each->address == address && each->pinned == pinned &&
            each->owner == current_context()) {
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

static const block *find_block(uintptr_t address)
{
    const block *each = blocks;
    while (each && address - (uintptr_t)each->address >= each->size)
        each = each->next;
    return each;
}

/* Where a range's bytes are kept, or NULL unless it is within one block of this kind. */
static char *find_bytes(bool pinned, uintptr_t address, size_t size)
{
    const block *found = find_block(address);
    if (!found || found->pinned != pinned)
        return NULL;
    const size_t offset = address - (uintptr_t)found->address;
    return size <= found->size - offset ? found->bytes + offset : NULL;
}

fy_cu_result cuMemAlloc_v2(fy_cu_address *address, size_t size)
{
    void *made = NULL;
    TRY(allocate(false, size, &made));
    *address = (uintptr_t)made;
    return FY_CUDA_SUCCESS;
}

fy_cu_result cuMemFree_v2(fy_cu_address address)
{
    return release(false, (uintptr_t)address);
}

fy_cu_result cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    (void)flags;
    return allocate(true, size, address);
}

fy_cu_result cuMemFreeHost(void *address)
{
    return release(true, (uintptr_t)address);
}

/* Stricter than the real calls, which would take pageable memory too, and be slow. */
static fy_cu_result queue_copy(void *to, const void *from, size_t size, fy_cu_stream stream)
{
    if (!to || !from)
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    return enqueue(stream, (task){.to = to, .from = from, .size = size});
}

fy_cu_result cuMemcpyHtoDAsync_v2(fy_cu_address to, const void *from, size_t size,
                                  fy_cu_stream stream)
{
    CONTEXT_CALL;
    return queue_copy(find_bytes(false, (uintptr_t)to, size),
                      find_bytes(true, (uintptr_t)from, size), size, stream);
}

fy_cu_result cuMemcpyDtoHAsync_v2(void *to, fy_cu_address from, size_t size, fy_cu_stream stream)
{
    CONTEXT_CALL;
    return queue_copy(find_bytes(true, (uintptr_t)to, size),
                      find_bytes(false, (uintptr_t)from, size), size, stream);
}

fy_cu_result cuMemsetD8Async(fy_cu_address to, unsigned char value, size_t size,
                             fy_cu_stream stream)
{
    CONTEXT_CALL;
    const task fill = {.to = find_bytes(false, (uintptr_t)to, size), .size = size, .value = value};
    return fill.to ? enqueue(stream, fill) : misuse(FY_CUDA_ERROR_INVALID_VALUE);
}

fy_cu_result cuPointerGetAttributes(unsigned count, fy_cu_enum *questions, void **answers,
                                    fy_cu_address address)
{
    DRIVER_CALL;
    const block *found = find_block((uintptr_t)address);
    for (fy_cu_enum *question = questions; question < questions + count; question++) {
        unsigned *answer = *answers++;
        if (*question != FY_CU_POINTER_ATTRIBUTE_MEMORY_TYPE &&
            *question != FY_CU_POINTER_ATTRIBUTE_IS_MANAGED)
            return misuse(FY_CUDA_ERROR_INVALID_VALUE);
        *answer = 0;
        if (found && *question == FY_CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *answer = found->pinned ? FY_CU_MEMORYTYPE_HOST : FY_CU_MEMORYTYPE_DEVICE;
    }
    return FY_CUDA_SUCCESS;
}

int double_read(void *to, const void *device, size_t size)
{
    LOCKED;
    const char *bytes = find_bytes(false, (uintptr_t)device, size);
    if (bytes)
        memcpy(to, bytes, size);
    return bytes == NULL;
}

int double_write(void *device, const void *from, size_t size)
{
    LOCKED;
    char *bytes = find_bytes(false, (uintptr_t)device, size);
    if (bytes)
        memcpy(bytes, from, size);
    return bytes == NULL;
}

void double_limit_memory(size_t device_bytes, size_t pinned_bytes)
{
    LOCKED;
    device_limit = device_bytes;
    pinned_limit = pinned_bytes;
}
