/* A double of CUPTI, and of what the adapter asks the driver. Tests play the part of CUDA's calls.
 */
#ifndef CUPTI_DOUBLE_H
#define CUPTI_DOUBLE_H

#include <cupti.h>

#define CONTEXT ((CUcontext)0xc0)
#define CAPTURING_STREAM ((CUstream)0xca)

/* Both take (int, void *). The driver answers for each through a different function. */
#define FUNCTION ((CUfunction)0xf0)
#define KERNEL ((CUfunction)0xf1)

/* The allocations that the driver knows, which are of one size. */
enum { DEVICE_START = 0xd000, HOST_START = 0xb000, DEVICE_SIZE = 0x800 };
enum { VARIABLE_SIZE = 8 };

/* It has a child graph, which waits for the first event, records the second, and has a block. */
#define GRAPH ((CUgraph)0x90)
enum { GRAPH_AWAITS = 0xe4, GRAPH_RECORDS = 0xe5, GRAPH_BLOCK = 0x9000 };

extern struct cupti_double {
    CUptiResult subscription;
    CUcontext context;
    int reaches_pageable;
    unsigned parameter_questions;
    const char *kernel_name;
    void (*on_pointer_question)(void);
} cupti_double;

/* Loads the adapter that ferry check has named, as the driver would. Ends the program if it fails.
 */
void play_start(void);

/* Each reaches the subscriber only if it has enabled that callback. */
void play_entry(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *arguments);
void play_return(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *arguments,
                 int result);
void play_resource(CUpti_CallbackId id);

/* `api` is RUNTIME or DRIVER, and `name` has its version. The rest initialises the arguments. */
#define ENTER(api, name, ...)                                                \
    play_entry(CUPTI_CB_DOMAIN_##api##_API, CUPTI_##api##_TRACE_CBID_##name, \
               &(name##_params){__VA_ARGS__})
#define RETURN(result, api, name, ...)                                        \
    play_return(CUPTI_CB_DOMAIN_##api##_API, CUPTI_##api##_TRACE_CBID_##name, \
                &(name##_params){__VA_ARGS__}, result)
#define PLAY(api, name, ...) (ENTER(api, name, __VA_ARGS__), RETURN(0, api, name, __VA_ARGS__))

#endif
