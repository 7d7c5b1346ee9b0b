/* Allocations and frees. */
#include "call.h"
#include "driver.h"
#include "table.h"

#include <string.h>

/* Either interface may free what the other allocated. */
static const family device_family = {"cudaFree or cuMemFree"},
                    pinned_family = {"cudaFreeHost or cuMemFreeHost"},
                    registered_family = {"cudaHostUnregister or cuMemHostUnregister"},
                    ipc_family = {"cudaIpcCloseMemHandle or cuIpcCloseMemHandle"},
                    mapped_family = {"cuMemUnmap"}, module_family = {"cuModuleUnload"};

static const struct {
    const family *family;
    memory_kind kind;
    bool outlives_context, never_leaks;
} allocators[] = {
    [DEVICE] = {.family = &device_family, .kind = MEMORY_DEVICE},
    [MANAGED] = {.family = &device_family, .kind = MEMORY_SHARED},
    [PINNED] = {.family = &pinned_family, .kind = MEMORY_PINNED},
    [REGISTERED] = {.family = &registered_family, .kind = MEMORY_PINNED},
    [POOL] = {.family = &device_family, .outlives_context = true},
    [POOL_IMPORT] = {.family = &device_family, .outlives_context = true, .never_leaks = true},
    [IPC_IMPORT] = {.family = &ipc_family, .never_leaks = true},
    [MAPPED] = {.family = &mapped_family, .outlives_context = true},
    [VARIABLE] = {.family = &module_family, .never_leaks = true},
};

/* Blocks that are freed unlike the rest of their family. cudaFree waits for nothing if the block is
 * a pool's. A graph's is allocated and freed anew, unseen, whenever the graph runs. */
enum { OF_POOL = 1, OF_GRAPH };
static table owners = EMPTY_TABLE;

/* Opening a handle again gives the same address, and needs one more close. */
static table times_opened = EMPTY_TABLE;

/* The size of each mapping of virtual memory, since one call may unmap several. */
static table mappings = EMPTY_TABLE;

static allocation describe(const call *c, allocator from, uintptr_t start, size_t size)
{
    return (allocation){
        .call = c->name,
        .start = {.at = start},
        .size = size,
        .kind = allocators[from].kind,
        .family = allocators[from].family,
        .context = allocators[from].outlives_context ? 0 : (uintptr_t)c->data->context,
        .is_users_memory = from == REGISTERED,
        .may_adjoin = from == MAPPED,
        .never_leaks = allocators[from].never_leaks,
    };
}

static void record(allocation made, uintptr_t owner)
{
    if (made.size == 0)
        return;
    table_set(&owners, made.start.at, owner);
    note_allocation(&made);
}

static void check_out_pointer(const call *c, const void *out)
{
    static const char cure[] = "pass the address of the pointer variable, as in &pointer";
    memory_kind kind = MEMORY_SHARED;
    if (!out)
        report_error("not-a-pointer-variable", cure, "%s is told to store its result at NULL",
                     c->name);
    else if (driver_knows((uintptr_t)out, &kind) && kind == MEMORY_DEVICE)
        report_error("not-a-pointer-variable", cure,
                     "%s is told to store its result at %p, which is device memory", c->name, out);
}

/* The address that the call has stored, once it has succeeded, and otherwise 0. */
static uintptr_t result_at(const call *c, const void *out)
{
    uintptr_t address = 0;
    if (c->phase == CALL_STARTING)
        check_out_pointer(c, out);
    else if (c->phase == CALL_SUCCEEDED && out)
        memcpy(&address, out, sizeof address);
    return address;
}

void allocates(call *c, allocator from, const void *out, size_t size)
{
    const uintptr_t start = result_at(c, out);
    if (start)
        record(describe(c, from, start, size), 0);
}

void allocates_rows(call *c, const void *out, const size_t *pitch, size_t rows)
{
    allocates(c, DEVICE, out, c->phase == CALL_SUCCEEDED ? *pitch * rows : 0);
}

void allocates_pitched(call *c, const struct cudaPitchedPtr *out, struct cudaExtent extent)
{
    if (out)
        allocates_rows(c, &out->ptr, &out->pitch, extent.height * extent.depth);
    else
        allocates(c, DEVICE, NULL, 0);
}

void allocates_on(call *c, const void *out, size_t size, CUstream stream)
{
    const uintptr_t start = result_at(c, out);
    if (!start)
        return;
    allocation made = describe(c, POOL, start, size);
    const bool is_captured = queue_for(c, stream) == CAPTURED_QUEUE;
    made.never_leaks = is_captured;
    record(made, is_captured ? OF_GRAPH : OF_POOL);
}

void imports(call *c, allocator from, const void *out)
{
    const uintptr_t start = result_at(c, out);
    if (!start)
        return;
    if (from == IPC_IMPORT && table_count_up(&times_opened, start))
        return;
    record(describe(c, from, start, size_from(start)), 0);
}

void finds_variable(call *c, const CUdeviceptr *out, const size_t *size)
{
    if (c->phase != CALL_SUCCEEDED || !out || !size)
        return;
    allocation found = describe(c, VARIABLE, *out, *size);
    driver_knows(*out, &found.kind); /* it may be __managed__ */
    record(found, 0);
}

void registers(call *c, const void *start, size_t size)
{
    if (c->phase == CALL_SUCCEEDED)
        record(describe(c, REGISTERED, (uintptr_t)start, size), 0);
}

void maps(call *c, uintptr_t start, size_t size)
{
    if (c->phase != CALL_SUCCEEDED)
        return;
    allocation made = describe(c, MAPPED, start, size);
    /* Host memory can be mapped too, though the host may not have been granted access. */
    if (driver_knows(start, &made.kind) && made.kind != MEMORY_DEVICE)
        made.kind = MEMORY_SHARED;
    table_set(&mappings, start, size);
    record(made, 0);
}

/* Stops at the first gap. */
void unmaps(call *c, uintptr_t start, size_t size)
{
    for (uintptr_t at = start; c->phase == CALL_STARTING && at - start < size;) {
        const size_t mapped = table_set(&mappings, at, 0);
        if (mapped || at == start)
            check_free(c->name, (place){.at = at}, &mapped_family, FREE_AFTER_ALL, 0);
        if (!mapped)
            return;
        at += mapped;
    }
}

static bool stays_open(uintptr_t start)
{
    return table_count_down(&times_opened, start) > 1;
}

/* The errors that are about the call itself. After any other, such as a kernel's fault or the
 * driver's shutting down, the program has done all that it can. The runtime numbers them alike. */
static bool is_refusal(int result)
{
    switch (result) {
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_NOT_PERMITTED:
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
        return true;
    default:
        return false;
    }
}

static void undo_refused_free(const call *c, uintptr_t start)
{
    memory_kind kind = MEMORY_DEVICE;
    if (!c->has_freed || !is_refusal(c->result) || !driver_knows(start, &kind))
        return;
    table_set(&owners, start, c->owner);
    note_free_refused(start);
}

void frees(call *c, allocator from, uintptr_t start)
{
    undo_refused_free(c, start);
    if (c->waits_for_device)
        finishes_all(c);
    if (c->phase != CALL_STARTING || !start || (from == IPC_IMPORT && stays_open(start)))
        return;
    if (table_get(&owners, start) == OF_GRAPH)
        return;
    c->owner = table_set(&owners, start, 0);
    c->waits_for_device = c->owner != OF_POOL;
    c->has_freed = check_free(c->name, (place){.at = start}, allocators[from].family,
                              c->waits_for_device ? FREE_AFTER_ALL : FREE_AT_ONCE, 0);
}

void frees_on(call *c, uintptr_t start, CUstream stream)
{
    undo_refused_free(c, start);
    if (c->phase != CALL_STARTING || !start)
        return;
    const queue_id queue = queue_for(c, stream);
    if (queue == CAPTURED_QUEUE || table_get(&owners, start) == OF_GRAPH)
        return;
    c->owner = table_set(&owners, start, 0);
    c->has_freed = check_free(c->name, (place){.at = start}, &device_family, FREE_ON_QUEUE, queue);
}
