/* Shared virtual memory. */
#include "check/host.h"
#include "check/opencl/adapter.h"

static const family shared_memory = {"clSVMFree"};

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    BEGIN_CALL;
    void *memory = REAL(clSVMAlloc)(context, flags, size, alignment);
    if (call && !memory)
        note_refusal(&(refusal){.call = call,
                                .cause = "the size, flags or alignment do not suit the device, or "
                                         "it is out of memory",
                                .may_be_expected = true,
                                .size = size});
    if (!call || !memory)
        return memory;
    const bool is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
    handle_put((handle){.start = (uintptr_t)memory,
                        .size = size,
                        .type = is_fine ? HANDLE_FINE_SVM : HANDLE_COARSE_SVM});
    note_allocation(&(allocation){.call = call,
                                  .noun = "an SVM block",
                                  .start = at_address(memory),
                                  .size = size,
                                  .kind = MEMORY_SHARED,
                                  .family = &shared_memory,
                                  .context = (uintptr_t)context});
    host_watch((uintptr_t)memory); /* a driver for the CPU takes it from malloc */
    return memory;
}

void clSVMFree(cl_context context, void *memory)
{
    BEGIN_CALL;
    if (call && memory)
        check_free(call, at_address(memory), &shared_memory, FREE_AT_ONCE, 0);
    REAL(clSVMFree)(context, memory);
}

typedef void(CL_CALLBACK *free_function)(cl_command_queue, cl_uint, void **, void *);

/* The program's own way to free. Its address names a marker for the work that comes before. */
typedef struct deferred_free {
    free_function function;
    void *data;
} deferred_free;

static void drop_deferred_free(deferred_free *waiting)
{
    note_marker_destroyed((uintptr_t)waiting);
    own_free(waiting);
}

static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **blocks, void *data)
{
    BEGIN_CALLBACK;
    deferred_free *waiting = data;
    note_marker_done((uintptr_t)waiting);
    waiting->function(queue, count, blocks, waiting->data);
    drop_deferred_free(waiting);
}

/* Whether the engine has recorded every one. */
static bool check_frees(const command *work, cl_uint count, void *const *blocks)
{
    bool are_recorded = true;
    for (cl_uint i = 0; i < count; i++)
        if (blocks[i])
            are_recorded &= check_free(work->call, at_address(blocks[i]), &shared_memory,
                                       FREE_ON_QUEUE, work->lane);
    return are_recorded;
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *blocks[],
                        free_function function, void *data, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    deferred_free *waiting = NULL;
    if (call && function) {
        waiting = own_alloc(sizeof *waiting);
        *waiting = (deferred_free){function, data};
        note_marker((uintptr_t)waiting, work.lane);
    }
    const bool has_freed = call && !function && blocks && check_frees(&work, count, blocks);
    const cl_int status = REAL(clEnqueueSVMFree)(queue, count, blocks, waiting ? on_free : function,
                                                 waiting ? waiting : data, PASS_EVENTS);
    if (waiting && status != CL_SUCCESS)
        drop_deferred_free(waiting);
    for (cl_uint i = 0; has_freed && status != CL_SUCCESS && i < count; i++)
        note_free_refused((uintptr_t)blocks[i]);
    return end_command(&work, status);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void *target, const void *source,
                          size_t size, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region to = address_range(target, size), from = address_range(source, size);
    check_copy(&work, &to, &from);
    return end_command(&work,
                       REAL(clEnqueueSVMMemcpy)(queue, blocks, target, source, size, PASS_EVENTS));
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *target, const void *pattern,
                           size_t pattern_size, size_t size, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    const region to = address_range(target, size);
    check_copy(&work, &to, NULL);
    return end_command(
        &work, REAL(clEnqueueSVMMemFill)(queue, target, pattern, pattern_size, size, PASS_EVENTS));
}

/* The host and a kernel may use fine-grained memory at once, mapped or not. */
static bool needs_mapping(const char *call, const void *memory)
{
    return call && handle_at(memory).type == HANDLE_COARSE_SVM;
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *memory,
                       size_t size, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region part = address_range(memory, size);
    if (call)
        check_region(call, "the region", &part);
    const cl_int status = REAL(clEnqueueSVMMap)(queue, blocks, flags, memory, size, PASS_EVENTS);
    if (status == CL_SUCCESS && needs_mapping(call, memory))
        note_mapped(call, at_address(memory), size, (uintptr_t)memory, maps_for_writing(flags),
                    work.lane);
    return end_command(&work, status);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *memory, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    if (needs_mapping(call, memory))
        check_unmap(call, at_address(memory), (uintptr_t)memory, work.lane);
    return end_command(&work, REAL(clEnqueueSVMUnmap)(queue, memory, PASS_EVENTS));
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **blocks,
                              const size_t *sizes, cl_mem_migration_flags flags, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    for (cl_uint i = 0; call && blocks && i < count; i++)
        check_use(call, at_address(blocks[i]));
    return end_command(
        &work, REAL(clEnqueueSVMMigrateMem)(queue, count, blocks, sizes, flags, PASS_EVENTS));
}
