/* The order of commands: queues, wait lists, markers and barriers.
 *
 * The engine's queues run in order, so an out-of-order queue is dealt round several of them, its
 * lanes. Commands that share a lane seem ordered, which can hide a mistake but never invents one.
 */
#include "check/opencl/adapter.h"

#include <stdatomic.h>

/* No more than a queue has bytes, so that its lanes' numbers are its own. */
enum { LANES = 8 };

static bool is_out_of_order(cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;
    if (!queue)
        return false;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static queue_id lane_of(cl_command_queue queue, unsigned index)
{
    return (uintptr_t)queue + index % LANES;
}

command begin_command(const char *call, cl_command_queue queue, cl_bool blocks, WAITS_AND_EVENT)
{
    static atomic_uint dealt;
    if (!call)
        return (command){0};
    command work = {.call = call, .queue = queue, .blocks = blocks, .event = event};
    work.out_of_order = is_out_of_order(queue);
    work.lane = lane_of(queue, work.out_of_order ? dealt++ : 0);
    for (cl_uint i = 0; waits && i < wait_count; i++) {
        event_use(call, waits[i]);
        note_queue_awaits_marker(work.lane, (uintptr_t)waits[i]);
    }
    return work;
}

cl_int end_command(const command *work, cl_int status)
{
    if (!work->call)
        return status;
    if (status == CL_SUCCESS && work->event) {
        event_made(work->call, *work->event);
        note_marker((uintptr_t)*work->event, work->lane);
    }
    /* The engine already has a refused command as under way. */
    if (work->blocks || status != CL_SUCCESS)
        note_queue_done(work->lane);
    return judged(work->call, status, 0);
}

static void await_earlier_commands(const command *work)
{
    for (unsigned i = 0; work->out_of_order && i < LANES; i++)
        note_queue_awaits_queue(work->lane, lane_of(work->queue, i));
}

static void hold_later_commands(const command *work)
{
    for (unsigned i = 0; work->out_of_order && i < LANES; i++)
        note_queue_awaits_queue(lane_of(work->queue, i), work->lane);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    if (wait_count == 0)
        await_earlier_commands(&work);
    return end_command(&work, REAL(clEnqueueMarkerWithWaitList)(queue, PASS_EVENTS));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    if (wait_count == 0)
        await_earlier_commands(&work);
    hold_later_commands(&work);
    return end_command(&work, REAL(clEnqueueBarrierWithWaitList)(queue, PASS_EVENTS));
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    BEGIN_CALL;
    const command work = begin_command(call, queue, false, 0, NULL, event);
    await_earlier_commands(&work);
    return end_command(&work, REAL(clEnqueueMarker)(queue, event));
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    BEGIN_CALL;
    const command work = begin_command(call, queue, false, 0, NULL, NULL);
    await_earlier_commands(&work);
    hold_later_commands(&work);
    return end_command(&work, REAL(clEnqueueBarrier)(queue));
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint wait_count, const cl_event *waits)
{
    BEGIN_CALL;
    const command work = begin_command(call, queue, false, wait_count, waits, NULL);
    hold_later_commands(&work);
    return end_command(&work, REAL(clEnqueueWaitForEvents)(queue, wait_count, waits));
}

cl_int clFinish(cl_command_queue queue)
{
    BEGIN_CALL;
    const command work = begin_command(call, queue, true, 0, NULL, NULL);
    await_earlier_commands(&work);
    return end_command(&work, REAL(clFinish)(queue));
}
