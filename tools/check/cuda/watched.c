/* The other calls that take a pointer, a size or a symbol. Only their failures matter, so they are
 * chosen by name, which holds for every release of CUDA. The adapter's own questions, and the calls
 * that a program makes around each launch, must stay out. */
#include "calls.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static const char *const acting[] = {"cu*Memcpy*",
                                     "cu*Memset*",
                                     "cudaMalloc*",
                                     "cu*Array*Create*",
                                     "cudaFree*Array*",
                                     "cudaGetSymbol*",
                                     "cu*MemPrefetch*",
                                     "cu*MemAdvise*",
                                     "cu*MemDiscard*",
                                     "cu*StreamAttachMem*",
                                     "cuMemBatchDecompress*",
                                     "cuMemMapArray*",
                                     "cuMemSetAccess",
                                     "cuMulticastBind*",
                                     "cu*ExternalMemoryGetMapped*",
                                     "cudaCreate*Object*",
                                     "cu*ObjectCreate",
                                     "cuTensorMap*",
                                     "cu*GraphAddMem*",
                                     NULL};

/* A program may try these: to ask a question, or to update a graph that it will otherwise rebuild.
 */
static const char *const trying[] = {"cu*GraphAdd*Node*",
                                     "cu*Graph*NodeSetParams*",
                                     "cu*MemRangeGet*",
                                     "cu*HostGet*",
                                     "cu*IpcGetMemHandle*",
                                     "cu*MemPoolExportPointer*",
                                     "cuMemGet*AddressRange",
                                     "cudaFuncGetAttributes*",
                                     "cuModuleGetFunction",
                                     "cu*LibraryGetKernel",
                                     NULL};

static known_call watched_runtime_calls[CUPTI_RUNTIME_TRACE_CBID_SIZE],
    watched_driver_calls[CUPTI_DRIVER_TRACE_CBID_SIZE];

static bool is_among(const char *const *patterns, const char *name)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

static void on_acting(call *c)
{
    leave_to_driver(c);
    c->must_succeed = true;
}

static known_call *place_of(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return domain == CUPTI_CB_DOMAIN_RUNTIME_API ? &watched_runtime_calls[id]
                                                 : &watched_driver_calls[id];
}

void consider_watching(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *full_name)
{
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(full_name, "_"), full_name);
    if (strstr(name, "NodeGet"))
        return;
    const bool acts = is_among(acting, name) && !strstr(name, "GraphExec");
    if (acts || is_among(trying, name))
        *place_of(domain, id) =
            (known_call){strdup(name), acts ? on_acting : leave_to_driver, false};
}

const known_call *watched_call(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const known_call *watched = place_of(domain, id);
    return watched->name ? watched : NULL;
}
