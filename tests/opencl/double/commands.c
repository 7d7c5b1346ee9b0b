/* The double's commands. Those of all queues wait in one row, oldest first. */
#include "state.h"

#include <string.h>

enum { MOST_COMMANDS = 256 };

/* A kernel or a copy; with no `from`, a fill; with no size either, a marker. */
typedef struct command {
    object *queue, *event;
    object *memories[MOST_MEMORIES];
    changes_launch kernel;
    char *to;
    const char *from;
    size_t size;
    unsigned char value;
} command;

static command commands[MOST_COMMANDS];
static size_t command_count;

static fy_cl_result run(const command *due)
{
    TRY(due->queue->context->fault);
    for (size_t i = 0; i < MOST_MEMORIES; i++)
        if (due->memories[i] && !give_room(due->memories[i]))
            return FY_CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (due->kernel.twin && !emulate_changes(&due->kernel))
        return due->queue->context->fault = FY_CL_OUT_OF_RESOURCES;
    if (due->from)
        memcpy(due->to, due->from, due->size);
    else if (due->size > 0)
        memset(due->to, due->value, due->size);
    return FY_CL_SUCCESS;
}

static void run_first(size_t count)
{
    for (const command *due = commands; due < commands + count; due++) {
        const fy_cl_result result = run(due);
        if (due->event)
            due->event->fault = result;
    }
    command_count -= count;
    memmove(commands, commands + count, command_count * sizeof *commands);
}

void run_commands(void)
{
    run_first(command_count);
}

/* How many commands must run before none names this. */
static size_t count_through(const object *used)
{
    size_t count = command_count;
    for (; count > 0; count--) {
        const command *last = &commands[count - 1];
        if (last->queue == used || last->event == used || last->memories[0] == used ||
            last->memories[1] == used || last->memories[2] == used)
            break;
    }
    return count;
}

bool is_in_use(const object *used)
{
    return count_through(used) > 0;
}

size_t count_pending_copies(void)
{
    size_t count = 0;
    for (size_t i = 0; i < command_count; i++)
        count += commands[i].size > 0 || commands[i].kernel.twin;
    return count;
}

static bool fits(const object *memory, const char *start, size_t size)
{
    return !memory || (size > 0 && (size_t)(start - memory->bytes) + size <= memory->size);
}

static fy_cl_result enqueue(const char *call, fy_cl_queue queue, command added, fy_cl_event *event)
{
    LOCKED;
    TRY(begin_work(call, queue, QUEUE));
    if (!added.kernel.twin && (!fits(added.memories[0], added.to, added.size) ||
                               !fits(added.memories[1], added.from, added.size)))
        return misuse(FY_CL_INVALID_VALUE);
    if (command_count == MOST_COMMANDS)
        run_commands();
    added.queue = (object *)queue;
    if (event)
        *event = (fy_cl_event)(added.event = make_object(EVENT, added.queue->context));
    commands[command_count++] = added;
    return FY_CL_SUCCESS;
}

fy_cl_result enqueue_kernel(fy_cl_queue queue, changes_launch launch,
                            object *const memories[MOST_MEMORIES], fy_cl_event *event)
{
    const command added = {.memories = {memories[0], memories[1], memories[2]}, .kernel = launch};
    return enqueue("clEnqueueNDRangeKernel", queue, added, event);
}

/* An end of a copy. */
typedef struct place {
    object *memory; /* NULL on the host */
    char *address;
} place;

static place in_buffer(fy_cl_buffer buffer, size_t offset)
{
    return (place){(object *)buffer, ((object *)buffer)->bytes + offset};
}

static place at(const void *address)
{
    LOCKED;
    return (place){find_svm(address), (char *)address};
}

static command copy(place to, place from, size_t size)
{
    return (command){
        .memories = {to.memory, from.memory}, .to = to.address, .from = from.address, .size = size};
}

static command fill(place to, const void *pattern, size_t size)
{
    return (command){.memories = {to.memory},
                     .to = to.address,
                     .size = size,
                     .value = *(const unsigned char *)pattern};
}

/* ferry has no use for wait lists, for copies that block, or for patterns of several bytes. */
#define EVENTS UNUSED uint32_t waits, UNUSED const fy_cl_event *wait_list, fy_cl_event *event

fy_cl_result clEnqueueReadBuffer(fy_cl_queue queue, fy_cl_buffer from, UNUSED fy_cl_enum blocks,
                                 size_t offset, size_t size, void *to, EVENTS)
{
    return enqueue(__func__, queue, copy(at(to), in_buffer(from, offset), size), event);
}

fy_cl_result clEnqueueWriteBuffer(fy_cl_queue queue, fy_cl_buffer to, UNUSED fy_cl_enum blocks,
                                  size_t offset, size_t size, const void *from, EVENTS)
{
    return enqueue(__func__, queue, copy(in_buffer(to, offset), at(from), size), event);
}

fy_cl_result clEnqueueCopyBuffer(fy_cl_queue queue, fy_cl_buffer from, fy_cl_buffer to,
                                 size_t from_offset, size_t to_offset, size_t size, EVENTS)
{
    return enqueue(__func__, queue,
                   copy(in_buffer(to, to_offset), in_buffer(from, from_offset), size), event);
}

fy_cl_result clEnqueueSVMMemcpy(fy_cl_queue queue, UNUSED fy_cl_enum blocks, void *to,
                                const void *from, size_t size, EVENTS)
{
    return enqueue(__func__, queue, copy(at(to), at(from), size), event);
}

fy_cl_result clEnqueueFillBuffer(fy_cl_queue queue, fy_cl_buffer to, const void *pattern,
                                 UNUSED size_t pattern_size, size_t offset, size_t size, EVENTS)
{
    return enqueue(__func__, queue, fill(in_buffer(to, offset), pattern, size), event);
}

fy_cl_result clEnqueueSVMMemFill(fy_cl_queue queue, void *to, const void *pattern,
                                 UNUSED size_t pattern_size, size_t size, EVENTS)
{
    return enqueue(__func__, queue, fill(at(to), pattern, size), event);
}

fy_cl_result clEnqueueMarkerWithWaitList(fy_cl_queue queue, EVENTS)
{
    return enqueue(__func__, queue, (command){0}, event);
}

fy_cl_result clEnqueueUnmapMemObject(fy_cl_queue queue, UNUSED fy_cl_buffer buffer,
                                     UNUSED void *mapped, EVENTS)
{
    return enqueue(__func__, queue, (command){0}, event);
}

void *clEnqueueMapBuffer(fy_cl_queue queue, fy_cl_buffer buffer, UNUSED fy_cl_enum blocks,
                         UNUSED fy_cl_flags flags, size_t offset, UNUSED size_t size, EVENTS,
                         fy_cl_result *result)
{
    LOCKED;
    if ((*result = enqueue(__func__, queue, (command){0}, event)))
        return NULL;
    run_commands();
    return in_buffer(buffer, offset).address;
}

/* ---- Waiting --------------------------------------------------------------------------------- */

fy_cl_result clFlush(fy_cl_queue queue)
{
    LOCKED;
    return begin_work(__func__, queue, QUEUE);
}

fy_cl_result clFinish(fy_cl_queue queue)
{
    LOCKED;
    TRY(begin_work(__func__, queue, QUEUE));
    run_first(count_through((object *)queue));
    return FY_CL_SUCCESS;
}

fy_cl_result clWaitForEvents(UNUSED uint32_t count, const fy_cl_event *events)
{
    LOCKED;
    TRY(begin(__func__, *events, EVENT));
    const object *awaited = (object *)*events;
    run_first(count_through(awaited));
    return awaited->fault ? FY_CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : FY_CL_SUCCESS;
}

fy_cl_result clGetEventInfo(fy_cl_event event, UNUSED fy_cl_enum question, size_t capacity,
                            void *to, size_t *size)
{
    LOCKED;
    TRY(begin(__func__, event, EVENT));
    run_first(count_through((object *)event)); /* to poll is to wait */
    return answer(&((object *)event)->fault, sizeof(fy_cl_result), capacity, to, size);
}
