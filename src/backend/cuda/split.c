/* CUDA without unified addressing. Each context has an address space of its own, so one number can
 * be both a host address and a device's, and the driver refuses to say what a pointer is. */
#include "backend/cuda/device.h"
#include "os/error.h"
#include "os/lock.h"
#include "os/pages.h"

#include <stdlib.h>

/* ---- Stand-ins ------------------------------------------------------------------------------- */

typedef struct stand_in {
    struct stand_in *next;
    const char *address;
    unsigned long long context_id;
    fy_cu_address native;
} stand_in;

static fy_mutex lock = FY_MUTEX_INIT;
static stand_in *stand_ins;

ferry_status fy_cuda_add_stand_in(const fy_cuda_device *device, fy_segment *segment)
{
    stand_in *added = malloc(sizeof *added);
    segment->address = added ? fy_pages_reserve(segment->size) : NULL;
    if (!segment->address) {
        free(added);
        return fy_fail_memory(segment->size, "addresses that stand for device memory");
    }
    fy_mutex_lock(&lock);
    *added =
        (stand_in){stand_ins, segment->address, device->context_id, (fy_cu_address)segment->native};
    stand_ins = added;
    fy_mutex_unlock(&lock);
    return FERRY_OK;
}

void fy_cuda_remove_stand_in(const fy_segment *segment)
{
    fy_mutex_lock(&lock);
    stand_in **link = &stand_ins;
    while ((*link)->address != segment->address)
        link = &(*link)->next;
    stand_in *removed = *link;
    *link = removed->next;
    fy_mutex_unlock(&lock);
    free(removed);
    fy_pages_free(segment->address, segment->size);
}

/* Whether the current context's allocation at `native` is ours. */
static bool has_stand_in(fy_cu_address native)
{
    unsigned long long context_id = 0;
    if (fy_cu.CtxGetId(NULL, &context_id) != FY_CUDA_SUCCESS)
        return false;
    fy_mutex_lock(&lock);
    const stand_in *each = stand_ins;
    while (each && (each->native != native || each->context_id != context_id))
        each = each->next;
    fy_mutex_unlock(&lock);
    return each != NULL;
}

/* ---- The program's memory -------------------------------------------------------------------- */

typedef struct evidence {
    bool pinned;
    bool on_device; /* the program may mean that, or the host's byte with the same number */
} evidence;

/* The first call knows allocated memory, and the second also what was registered. */
static bool is_pinned(const void *address)
{
    unsigned flags = 0;
    fy_cu_address mapped = 0;
    return fy_cu.MemHostGetFlags(&flags, (void *)address) == FY_CUDA_SUCCESS ||
           fy_cu.MemHostGetDevicePointer(&mapped, (void *)address, 0) == FY_CUDA_SUCCESS;
}

/* Our own allocations do not count, since the program names those by their stand-ins. */
static bool is_on_device(const void *address)
{
    fy_cu_address base = 0;
    return fy_cu.MemGetAddressRange(&base, NULL, (uintptr_t)address) == FY_CUDA_SUCCESS &&
           !has_stand_in(base);
}

static void ask_context(fy_cu_context context, const void *address, evidence *seen)
{
    if (fy_cu.CtxPushCurrent(context) != FY_CUDA_SUCCESS)
        return;
    seen->pinned = seen->pinned || is_pinned(address);
    seen->on_device = seen->on_device || is_on_device(address);
    fy_cu.CtxPopCurrent(&context);
}

/* One that is not active has no memory, and to retain it would start it. */
static void ask_primary_context(int index, const void *address, evidence *seen)
{
    fy_cu_device handle = 0;
    unsigned flags = 0;
    int active = 0;
    fy_cu_context context = NULL;
    if (fy_cu.DeviceGet(&handle, index) != FY_CUDA_SUCCESS ||
        fy_cu.DevicePrimaryCtxGetState(handle, &flags, &active) != FY_CUDA_SUCCESS || !active ||
        fy_cu.DevicePrimaryCtxRetain(&context, handle) != FY_CUDA_SUCCESS)
        return;
    ask_context(context, address, seen);
    fy_cu.DevicePrimaryCtxRelease(handle);
}

bool fy_cuda_locate_in_contexts(const void *address, fy_foreign *found)
{
    evidence seen = {0};
    fy_cu_context current = NULL;
    if (fy_cu.CtxGetCurrent(&current) == FY_CUDA_SUCCESS && current)
        ask_context(current, address, &seen);
    int count = 0;
    fy_cu.DeviceGetCount(&count);
    for (int index = 0; index < count && !seen.pinned; index++)
        ask_primary_context(index, address, &seen);
    *found =
        (fy_foreign){.kind = seen.pinned ? FERRY_MEMORY_PINNED : FERRY_MEMORY_UNKNOWN, .index = -1};
    return seen.pinned || seen.on_device;
}
