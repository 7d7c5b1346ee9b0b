/* From CUPTI's callbacks to the actions of the calls that the program itself made. */
#include "calls.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* A launch nests three deep. */
enum { MOST_NESTED = 4 };

static _Thread_local struct {
    call calls[MOST_NESTED];
    unsigned depth;
} thread;

static atomic_bool is_exiting;
static bool is_tracing;

static const known_call *find_call(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const known_call *known = NULL;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && id < CUPTI_RUNTIME_TRACE_CBID_SIZE)
        known = &runtime_calls[id];
    else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE)
        known = &driver_calls[id];
    return !known || known->act ? known : watched_call(domain, id);
}

bool wants_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        return id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED ||
               id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING ||
               id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING;
    return find_call(domain, id);
}

void leave_to_driver(call *c)
{
    c->left_to_driver = true;
}

/* ---- Calls ----------------------------------------------------------------------------------- */

static void on_entry(const known_call *known, const CUpti_CallbackData *data)
{
    const unsigned depth = thread.depth++;
    if (depth >= MOST_NESTED)
        return;
    call *c = &thread.calls[depth], *outer = depth ? c - 1 : NULL;
    *c = (call){
        /* nvcc turns <<< >>> into __cudaLaunchKernel. */
        .name = outer ? outer->name : known->name + (known->name[0] == '_' ? 2 : 0),
        .data = data,
        .outer = outer,
        .per_thread = known->per_thread,
        .is_heard = outer ? outer->left_to_driver : enter_driver(),
    };
    if (!c->is_heard)
        return;
    note_gpu_call();
    known->act(c);
}

static void on_return(const known_call *known, const CUpti_CallbackData *data)
{
    const int result = *(const int *)data->functionReturnValue;
    /* The call that loaded this library returns without having been seen to start. */
    if (thread.depth == 0 && result == cudaErrorInvalidSymbol)
        judge_failure(&(call){.name = known->name, .result = result});
    if (thread.depth == 0 || --thread.depth >= MOST_NESTED)
        return;
    /* A copy, since a question that the action asks the driver takes this call's place. */
    call ended = thread.calls[thread.depth], *c = &ended;
    if (c->is_heard) {
        c->data = data;
        c->result = result;
        c->phase = c->result == CUDA_SUCCESS ? CALL_SUCCEEDED : CALL_FAILED;
        known->act(c);
        if (c->phase == CALL_FAILED && !c->outer)
            judge_failure(c);
    }
    if (!c->outer)
        leave_driver();
}

/* ---- Contexts -------------------------------------------------------------------------------- */

static void note_exiting(void)
{
    is_exiting = true;
}

/* cudart releases its context at exit, which must not excuse the program's leaks. Its handler was
 * registered before there was a context, so it runs after this one. */
static void on_context_created(void)
{
    static atomic_bool is_registered;
    if (!atomic_exchange(&is_registered, true))
        atexit(note_exiting);
}

/* Its work ends with it, so what outlives it, such as registered memory, is idle. */
static void end_context(const char *name, CUcontext context)
{
    note_context_destroyed(name, (uintptr_t)context);
    note_all_done();
}

static void on_context_destroyed(CUcontext context)
{
    if (thread.depth > 0) {
        if (thread.calls[0].is_heard)
            end_context(thread.calls[0].name, context);
    } else if (!is_exiting) {
        if (enter_driver())
            end_context("cuDevicePrimaryCtxRelease", context);
        leave_driver();
    }
    forget_code();
}

/* ---- Callbacks ------------------------------------------------------------------------------- */

void trace_callbacks(void)
{
    is_tracing = true;
}

static void trace_call(const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER)
        fprintf(stderr, "cuda: %*s%s\n", 2 * (int)thread.depth, "", data->functionName);
    else if (thread.depth == 0 || *(const int *)data->functionReturnValue != CUDA_SUCCESS)
        fprintf(stderr, "cuda: %*s%s returned %d\n", 2 * (int)thread.depth, "", data->functionName,
                *(const int *)data->functionReturnValue);
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    if (is_tracing)
        fprintf(stderr, "cuda: resource event %u%s\n", id, is_exiting ? " at exit" : "");
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        on_context_created();
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        on_context_destroyed(data->context);
    else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        forget_code();
}

static void on_call(const known_call *known, const CUpti_CallbackData *data)
{
    if (is_tracing)
        trace_call(data);
    if (data->callbackSite == CUPTI_API_ENTER)
        on_entry(known, data);
    else
        on_return(known, data);
}

void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void *data)
{
    (void)unused;
    const known_call *known = find_call(domain, id);
    if (known)
        on_call(known, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
}
