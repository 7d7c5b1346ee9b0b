/* Launches, and what each kernel's parameters are. */
#include "call.h"
#include "driver.h"
#include "table.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Any beyond these go unchecked. */
enum { MOST_PARAMETERS = 256 };

typedef struct parameter {
    size_t offset, size;
} parameter;

/* Never freed, since another thread or a later finding may still use one. */
typedef struct kernel {
    struct kernel *replaced; /* what had this handle before, which a thread may still be reading */
    atomic_uint epoch;       /* when the driver last confirmed this */
    char *name;
    size_t count;
    parameter parameters[];
} kernel;

static table kernels = EMPTY_TABLE;
static atomic_uint epoch;

void forget_code(void)
{
    epoch++;
    forget_variables();
}

/* A program with mangled names has loaded the C++ library. Loading it here could shadow the newer
 * one that a program brings. The caller frees the result. */
static char *readable_name(const char *symbol)
{
    char *name = NULL;
    void *library =
        strncmp(symbol, "_Z", 2) ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        char *(*demangle)(const char *, char *, size_t *, int *) = NULL;
        *(void **)&demangle = dlsym(library, "__cxa_demangle");
        name = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
        dlclose(library);
    }
    return name ? name : strdup(symbol);
}

/* A launch takes a CUfunction or a CUkernel, and only the driver can tell which it was given. */
static size_t ask_parameters(CUfunction function, parameter *out)
{
    size_t n = 0;
    while (n < MOST_PARAMETERS &&
           driver.cuFuncGetParamInfo(function, n, &out[n].offset, &out[n].size) == CUDA_SUCCESS)
        n++;
    if (n > 0)
        return n;
    while (n < MOST_PARAMETERS && driver.cuKernelGetParamInfo((CUkernel)function, n, &out[n].offset,
                                                              &out[n].size) == CUDA_SUCCESS)
        n++;
    return n;
}

/* Returns `old` if it is still right, and NULL if memory has run out. */
static kernel *describe(CUfunction function, const char *symbol, kernel *old)
{
    parameter parameters[MOST_PARAMETERS];
    const size_t count = ask_parameters(function, parameters), bytes = count * sizeof *parameters;
    char *name = readable_name(symbol ? symbol : "a kernel");
    if (!name)
        return NULL;
    const bool is_same = old && old->count == count && strcmp(old->name, name) == 0 &&
                         memcmp(old->parameters, parameters, bytes) == 0;
    kernel *made = is_same ? NULL : calloc(1, sizeof *made + bytes);
    if (!made) {
        free(name);
        return is_same ? old : NULL;
    }
    made->replaced = old;
    made->name = name;
    made->count = count;
    memcpy(made->parameters, parameters, bytes);
    return made;
}

static const kernel *find_kernel(CUfunction function, const char *symbol)
{
    const unsigned now = epoch;
    kernel *known = (kernel *)table_get(&kernels, (uintptr_t)function);
    if (known && known->epoch == now)
        return known;
    known = describe(function, symbol, known);
    if (known)
        known->epoch = now;
    table_set(&kernels, (uintptr_t)function, (uintptr_t)known);
    return known;
}

static size_t from_list(const kernel *k, void **list, argument *out)
{
    for (size_t i = 0; i < k->count; i++)
        out[i] = (argument){ARGUMENT_BYTES, list[i], k->parameters[i].size};
    return k->count;
}

static size_t from_buffer(const kernel *k, void **extra, argument *out)
{
    const char *buffer = NULL;
    const size_t *size = NULL;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = extra[1];
        else
            return 0;
    }
    size_t i = 0;
    for (; buffer && size && i < k->count; i++) {
        const parameter at = k->parameters[i];
        if (at.offset + at.size > *size)
            break;
        out[i] = (argument){ARGUMENT_BYTES, buffer + at.offset, at.size};
    }
    return i;
}

void launches(call *c, CUfunction function, void **parameters, void **extra, CUstream stream)
{
    if (c->phase != CALL_STARTING || !function)
        return;
    const kernel *k = find_kernel(function, c->data->symbolName);
    if (!k)
        return;

    argument arguments[MOST_PARAMETERS];
    const queue_id queue = queue_for(c, stream);
    launch wanted = {.call = c->name,
                     .kernel = k->name,
                     .queue = queue,
                     .arguments = arguments,
                     .reaches_pageable = reaches_pageable(c->data->context),
                     .faults_are_seen = true,
                     .is_captured = queue == CAPTURED_QUEUE};
    if (parameters)
        wanted.argument_count = from_list(k, parameters, arguments);
    else if (extra)
        wanted.argument_count = from_buffer(k, extra, arguments);
    check_launch(&wanted);
    if (wanted.is_captured)
        note_queue_done(CAPTURED_QUEUE);
}

void launches_with(call *c, const CUlaunchConfig *how, CUfunction function, void **parameters,
                   void **extra)
{
    launches(c, function, parameters, extra, how->hStream);
    for (unsigned i = 0; c->phase == CALL_SUCCEEDED && i < how->numAttrs; i++) {
        const CUlaunchAttribute *each = &how->attrs[i];
        if (each->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT)
            records_event(c, each->value.programmaticEvent.event, how->hStream);
        else if (each->id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
            records_event(c, each->value.launchCompletionEvent.event, how->hStream);
    }
}
