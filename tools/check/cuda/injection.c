/* The driver loads this library, because CUDA_INJECTION64_PATH names it, and calls
 * InitializeInjection from within cuInit. CUPTI is opened by hand, so that its absence can be
 * explained. */
#include "calls.h"
#include "driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CUPTI_FUNCTIONS(X) \
    X(cuptiSubscribe) X(cuptiEnableCallback) X(cuptiGetCallbackName) X(cuptiGetResultString)

static struct {
    CUPTI_FUNCTIONS(DECLARE_POINTER)
} cupti;

static char why[512];

static bool find(void *library, const char *name, void *pointer, const char *cure)
{
    *(void **)pointer = dlsym(library, name);
    if (!*(void **)pointer)
        snprintf(why, sizeof why, "%s is missing: %s", name, cure);
    return *(void **)pointer;
}

static bool open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library) {
        snprintf(why, sizeof why, "the driver is not loaded as libcuda.so.1");
        return false;
    }
#define FIND_IN_DRIVER(name) \
    find(library, #name, &driver.name, "it needs a driver for CUDA 12.4 or later") &&
    return DRIVER_FUNCTIONS(FIND_IN_DRIVER) true;
}

/* The program's own copy comes first, then that of the toolkit which ferry was built with. */
static bool open_cupti(void)
{
    void *library = dlopen(CUPTI_NAME, RTLD_LAZY);
    if (!library)
        library = dlopen(CUPTI_FOLDER "/" CUPTI_NAME, RTLD_LAZY);
    if (!library) {
        snprintf(why, sizeof why, "%s; add the folder of " CUPTI_NAME " to LD_LIBRARY_PATH",
                 dlerror());
        return false;
    }
#define FIND_IN_CUPTI(name) find(library, #name, &cupti.name, CUPTI_NAME " is not CUPTI") &&
    return CUPTI_FUNCTIONS(FIND_IN_CUPTI) true;
}

static bool succeeded(const char *what, CUptiResult result)
{
    if (result == CUPTI_SUCCESS)
        return true;
    const char *text = "an unknown error";
    cupti.cuptiGetResultString(result, &text);
    snprintf(why, sizeof why, "%s failed with %s%s", what, text,
             result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
                 ? ": run the program without a profiler, a debugger or compute-sanitizer"
                 : "");
    return false;
}

static bool enable(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain, unsigned count)
{
    for (CUpti_CallbackId id = 0; id < count; id++) {
        const char *name = NULL;
        if (domain != CUPTI_CB_DOMAIN_RESOURCE &&
            cupti.cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name)
            consider_watching(domain, id, name);
        if (!wants_callback(domain, id))
            continue;
        /* An older CUPTI or driver does not know the newest calls, which then cannot be made. */
        const CUptiResult result = cupti.cuptiEnableCallback(1, subscriber, domain, id);
        if (result != CUPTI_ERROR_INVALID_PARAMETER && !succeeded("cuptiEnableCallback", result))
            return false;
    }
    return true;
}

static bool subscribe(void)
{
    CUpti_SubscriberHandle subscriber = NULL;
    return succeeded("cuptiSubscribe", cupti.cuptiSubscribe(&subscriber, on_callback, NULL)) &&
           enable(subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_SIZE) &&
           enable(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE) &&
           enable(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE);
}

/* Returns 1 whatever happens: the program runs on, and ferry check says what it could not see. */
__attribute__((visibility("default"))) int InitializeInjection(void)
{
    static bool has_run;
    if (has_run)
        return 1;
    has_run = true;

    if (getenv("FERRY_CHECK_TRACE_CUDA"))
        trace_callbacks();
    const bool is_programs_call = enter_driver();
    if (open_driver() && open_cupti() && subscribe()) {
        set_driver_knows(driver_knows);
        note_attached("CUDA");
    } else if (is_programs_call) { /* and not NVIDIA's OpenCL starting its driver */
        note_not_attached("CUDA", why);
    }
    if (is_programs_call)
        note_gpu_call();
    leave_driver();
    return 1;
}
