/* Events: their references, and each way in which a program learns that one is complete. */
#include "check/host.h"
#include "check/opencl/adapter.h"

static const family events = {"clReleaseEvent"};

/* The driver keeps an event for its callback, even if the program has released it. */
static _Thread_local cl_event lent_event;

void event_made(const char *call, cl_event event)
{
    note_marker_destroyed((uintptr_t)event);
    object_made(
        &(allocation){
            .call = call, .noun = "an event", .start = {(uintptr_t)event, 0}, .family = &events},
        HANDLE_EVENT);
}

void event_use(const char *call, cl_event event)
{
    if (event != lent_event)
        object_use(call, event);
}

cl_event clCreateUserEvent(cl_context context, cl_int *status)
{
    BEGIN_CALL;
    cl_event event = REAL(clCreateUserEvent)(context, status);
    if (call && event) {
        event_made(call, event);
        note_gate((uintptr_t)event);
    }
    return event;
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    BEGIN_CALL;
    event_use(call, event);
    note_gate_opened((uintptr_t)event); /* first, since callbacks may run within the call */
    return REAL(clSetUserEventStatus)(event, status);
}

cl_int clRetainEvent(cl_event event)
{
    BEGIN_CALL;
    if (call && event && event == lent_event && handle_at(event).references == 0)
        event_made(call, event);
    else
        object_retain(call, event);
    return REAL(clRetainEvent)(event);
}

cl_int clReleaseEvent(cl_event event)
{
    BEGIN_CALL;
    const handle known = handle_at(event);
    object_release(call, event, &events);
    if (call && known.references == 1 && !known.has_callback)
        note_marker_destroyed((uintptr_t)event);
    return REAL(clReleaseEvent)(event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *waits)
{
    BEGIN_CALL;
    for (cl_uint i = 0; waits && i < count; i++)
        event_use(call, waits[i]);
    const cl_int status = REAL(clWaitForEvents)(count, waits);
    if (call && (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
        for (cl_uint i = 0; waits && i < count; i++)
            note_marker_done((uintptr_t)waits[i]);
    return status;
}

/* A command that failed, with a negative status, has ended too. */
static bool has_ended(cl_int execution_status)
{
    return execution_status <= CL_COMPLETE;
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t size, void *value, size_t *needed)
{
    BEGIN_CALL;
    event_use(call, event);
    const cl_int status = ASK(clGetEventInfo, event, what);
    if (call && status == CL_SUCCESS && what == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
        has_ended(*(cl_int *)value))
        note_marker_done((uintptr_t)event);
    return status;
}

/* Only a complete command has times. */
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t size, void *value,
                               size_t *needed)
{
    BEGIN_CALL;
    event_use(call, event);
    const cl_int status = ASK(clGetEventProfilingInfo, event, what);
    if (call && status == CL_SUCCESS)
        note_marker_done((uintptr_t)event);
    return status;
}

typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);

typedef struct listener {
    event_callback function;
    void *data;
} listener;

static void CL_CALLBACK on_event(cl_event event, cl_int execution_status, void *data)
{
    BEGIN_CALLBACK;
    const listener waiting = *(listener *)data;
    own_free(data);
    if (has_ended(execution_status))
        note_marker_done((uintptr_t)event);
    cl_event outer = lent_event;
    lent_event = event;
    waiting.function(event, execution_status, waiting.data);
    lent_event = outer;
}

cl_int clSetEventCallback(cl_event event, cl_int when, event_callback function, void *data)
{
    BEGIN_CALL;
    event_use(call, event);
    if (!call || !function)
        return REAL(clSetEventCallback)(event, when, function, data);
    handle_set_has_callback(event);
    listener *waiting = own_alloc(sizeof *waiting);
    *waiting = (listener){function, data};
    const cl_int status = REAL(clSetEventCallback)(event, when, on_event, waiting);
    if (status != CL_SUCCESS)
        own_free(waiting);
    return status;
}
