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
                    module_family = {"cuModuleUnload"};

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
    [GRAPH] = {.family = &device_family, .outlives_context = true, .never_leaks = true},
    [VARIABLE] = {.family = &module_family, .never_leaks = true},
};

/* Blocks that are freed unlike the rest of their family. cudaFree waits for nothing if the block is
 * a pool's. A graph's is allocated and freed anew, unseen, whenever the graph runs. */
enum { OF_POOL = 1, OF_GRAPH };
static table owners = EMPTY_TABLE;

/* Opening a handle again gives the same address, and needs one more close. */
static table times_opened = EMPTY_TABLE;

/* For each of a graph's blocks, how many graphs hold it. */
static table graph_holders = EMPTY_TABLE;

/* The addresses of the variables that the engine has been told of. */
static table variables = EMPTY_TABLE;

static allocation describe(const call *c, allocator from, uintptr_t start, size_t size)
{
    return (allocation){
        .call = c->name,
        .noun = from == REGISTERED ? "a registered range" : NULL,
        .start = {.at = start},
        .size = size,
        .kind = allocators[from].kind,
        .family = allocators[from].family,
        .context = allocators[from].outlives_context ? 0 : (uintptr_t)c->data->context,
        .is_users_memory = from == REGISTERED,
        .is_global = from == VARIABLE,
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
    asks_about(c, 0, size);
    const uintptr_t start = result_at(c, out);
    if (start)
        record(describe(c, from, start, size), 0);
}

/* The product of two sizes, but the first that is negative if it is taken as signed. */
static size_t area_of(size_t width, size_t height)
{
    if (width > PTRDIFF_MAX || height > PTRDIFF_MAX)
        return width > PTRDIFF_MAX ? width : height;
    return width * height;
}

void allocates_rows(call *c, const void *out, const size_t *pitch, size_t width, size_t rows)
{
    asks_about(c, 0, area_of(width, rows));
    const uintptr_t start = result_at(c, out);
    if (!start)
        return;
    allocation made = describe(c, DEVICE, start, *pitch * rows);
    made.row_size = width;
    made.pitch = *pitch;
    record(made, 0);
}

void allocates_pitched(call *c, const struct cudaPitchedPtr *out, struct cudaExtent extent)
{
    if (out)
        allocates_rows(c, &out->ptr, &out->pitch, extent.width,
                       area_of(extent.height, extent.depth));
    else
        allocates(c, DEVICE, NULL, 0);
}

static void allocates_in_order(call *c, const void *out, size_t size, CUstream stream,
                               bool is_devices_pool)
{
    asks_about(c, 0, size);
    const uintptr_t start = result_at(c, out);
    if (!start)
        return;
    if (queue_for(c, stream) == CAPTURED_QUEUE) {
        graph_allocates(c, start, size, is_devices_pool);
        return;
    }
    allocation made = describe(c, POOL, start, size);
    if (!is_devices_pool)
        made.kind = device_or_shared(start);
    record(made, OF_POOL);
}

void allocates_on(call *c, const void *out, size_t size, CUstream stream)
{
    allocates_in_order(c, out, size, stream, true);
}

void allocates_from_pool(call *c, const void *out, size_t size, CUstream stream)
{
    allocates_in_order(c, out, size, stream, false);
}

void destroys_pool(call *c)
{
    if (c->phase == CALL_SUCCEEDED)
        note_pool_destroyed();
}

void graph_allocates(call *c, uintptr_t start, size_t size, bool is_on_device)
{
    asks_about(c, 0, size);
    if (c->phase != CALL_SUCCEEDED)
        return;
    allocation made = describe(c, GRAPH, start, size);
    made.kind = is_on_device ? MEMORY_DEVICE : MEMORY_SHARED;
    record(made, OF_GRAPH);
    hold_graph_block(start);
}

void hold_graph_block(uintptr_t start)
{
    table_count_up(&graph_holders, start);
}

/* The block may outlive its graphs, but then the driver knows it. */
void drop_graph_block(uintptr_t start)
{
    if (table_count_down(&graph_holders, start) == 1 && table_get(&owners, start) == OF_GRAPH)
        note_forgotten(start, &device_family);
}

bool has_graph_blocks(void)
{
    return table_at_or_above(&graph_holders, 0).key != 0;
}

void imports(call *c, allocator from, const void *out)
{
    const uintptr_t start = result_at(c, out);
    if (!start)
        return;
    if (from == IPC_IMPORT && table_count_up(&times_opened, start))
        return;
    allocation made = describe(c, from, start, size_from(start));
    made.kind = device_or_shared(start);
    record(made, 0);
}

/* cudart asks for a variable's address and its size in separate calls, at each copy. */
static bool is_new_variable(const call *c, const CUdeviceptr *out)
{
    return c->phase == CALL_SUCCEEDED && out && !table_set(&variables, *out, true);
}

static void record_variable(const call *c, uintptr_t start, size_t size)
{
    allocation found = describe(c, VARIABLE, start, size);
    driver_knows(start, &found.kind); /* it may be __managed__ */
    record(found, 0);
}

void finds_in_module(call *c, const CUdeviceptr *out, CUmodule module, const char *name)
{
    size_t size = 0;
    if (is_new_variable(c, out) && !driver.cuModuleGetGlobal_v2(NULL, &size, module, name))
        record_variable(c, *out, size);
}

void finds_in_library(call *c, const CUdeviceptr *out, CUlibrary library, const char *name)
{
    size_t size = 0;
    if (is_new_variable(c, out) && !driver.cuLibraryGetGlobal(NULL, &size, library, name))
        record_variable(c, *out, size);
}

void finds_managed(call *c, const CUdeviceptr *out, const size_t *size)
{
    if (size && is_new_variable(c, out))
        record_variable(c, *out, *size);
}

/* Which module each is in is not known. Those that remain are announced again when next asked for.
 */
void forget_variables(void)
{
    for (uintptr_t start; (start = table_at_or_above(&variables, 0).key);) {
        table_set(&variables, start, false);
        note_forgotten(start, &module_family);
    }
}

void registers(call *c, const void *start, size_t size)
{
    /* Programs try to pin what they can, such as a mapped file, and go on if they cannot. */
    asks_about(c, (uintptr_t)start, size);
    if (c->phase == CALL_SUCCEEDED)
        record(describe(c, REGISTERED, (uintptr_t)start, size), 0);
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
    needs(c, start, 0);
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
    needs(c, start, 0);
    undo_refused_free(c, start);
    if (c->phase != CALL_STARTING || !start)
        return;
    const queue_id queue = queue_for(c, stream);
    if (queue == CAPTURED_QUEUE || table_get(&owners, start) == OF_GRAPH)
        return;
    c->owner = table_set(&owners, start, 0);
    c->has_freed = check_free(c->name, (place){.at = start}, &device_family, FREE_ON_QUEUE, queue);
}
