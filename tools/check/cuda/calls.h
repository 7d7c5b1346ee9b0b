/* The tables of calls, indexed by CUPTI's callback numbers, and the macros that make them.
 *
 * A list has a row for each call: its name, the version in CUPTI's name for it, and an action, in
 * which `c` is the call and `p` its arguments. The second kind of row also names the version for
 * per-thread default streams, whose arguments are the same.
 */
#ifndef CHECK_CUDA_CALLS_H
#define CHECK_CUDA_CALLS_H

#include "call.h"

typedef struct known_call {
    const char *name;
    void (*act)(call *c);
    bool per_thread;
} known_call;

extern const known_call runtime_calls[CUPTI_RUNTIME_TRACE_CBID_SIZE];
extern const known_call driver_calls[CUPTI_DRIVER_TRACE_CBID_SIZE];

/* watched.c: the calls that are in neither table. `full_name` is CUPTI's, with its version. */
void consider_watching(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *full_name);
const known_call *watched_call(CUpti_CallbackDomain domain, CUpti_CallbackId id);

/* cuda.h makes macros of many names, so each is pasted or quoted before it is passed on. */
#define ACTION(function, arguments, ...)              \
    static void function(call *c)                     \
    {                                                 \
        const arguments *p = c->data->functionParams; \
        (void)p;                                      \
        __VA_ARGS__;                                  \
    }
#define DEFINE_ACTION(name, version, ...) \
    ACTION(on_##name##version, name##version##_params, __VA_ARGS__)
#define DEFINE_SHARED_ACTION(name, version, per_thread, ...) \
    ACTION(on_##name##version, name##version##_params, __VA_ARGS__)

/* Each table defines CALLBACK_ID, which is given a name with an underscore before it. */
#define ENTRY(name, version, ...) \
    [CALLBACK_ID(_##name##version)] = {#name, on_##name##version, false},
#define BOTH_ENTRIES(name, version, per_thread, ...)                      \
    [CALLBACK_ID(_##name##version)] = {#name, on_##name##version, false}, \
    [CALLBACK_ID(_##name##per_thread)] = {#name, on_##name##version, true},

#define ROWS(where, start, pitch) \
    ((end){.address = (uintptr_t)(start), .claimed = (where), .row_pitch = (pitch)})
#define ON_HOST(start) ROWS(SIDE_HOST, start, 0)
#define ON_DEVICE(start) ROWS(SIDE_DEVICE, start, 0)
#define ANYWHERE(start) ROWS(SIDE_ANY, start, 0)
#define ARRAY ((end){.claimed = SIDE_DEVICE, .is_opaque = true})

#endif
