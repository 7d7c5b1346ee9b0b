#include "backend/cuda/loader.h"

#include "os/error.h"
#include "os/library.h"
#include "os/lock.h"
#include "os/thread.h"

#include <stdio.h>

fy_cuda_api fy_cu;

static fy_mutex loading = FY_MUTEX_INIT;
static atomic_bool present; /* `fy_cu` is filled in, and stays as it is */
static bool started;

typedef struct explanation {
    char text[256];
} explanation;

static explanation explain(fy_cu_result result)
{
    const char *name = NULL;
    const char *meaning = NULL;
    explanation said;
    if (fy_cu.GetErrorName(result, &name) == FY_CUDA_SUCCESS &&
        fy_cu.GetErrorString(result, &meaning) == FY_CUDA_SUCCESS)
        (void)snprintf(said.text, sizeof said.text, "%s (%s)", meaning, name);
    else
        (void)snprintf(said.text, sizeof said.text, "CUDA error %u", result);
    return said;
}

/* Returns the first symbol that is missing, or NULL. */
static const char *find_functions(fy_library *library)
{
    const char *missing = NULL;
#define FIND(name, version, ...)                                                  \
    fy_cu.name = (fy_cu_result(FY_DRIVER_CALL *)(__VA_ARGS__))fy_library_require( \
        library, "cu" #name #version, &missing);
    FY_CUDA_FUNCTIONS(FIND)
    if (missing)
        return missing;
    FY_CUDA_NEWER_FUNCTIONS(FIND)
#undef FIND
    atomic_store_explicit(&present, true, memory_order_release);
    return NULL;
}

static ferry_status load_driver(void)
{
    const char *why = NULL;
    fy_library *library = fy_library_load(FY_CUDA_FILE, &why);
    if (!library)
        return fy_fail(FERRY_ERROR_NO_DRIVER, "no CUDA driver could be loaded: %s", why);
    const char *missing = find_functions(library);
    if (missing)
        return fy_fail(FERRY_ERROR_NO_DRIVER,
                       "the CUDA driver is too old: " FY_CUDA_FILE
                       " has no %s, and ferry needs CUDA 12.0 or later",
                       missing);
    return FERRY_OK;
}

static ferry_status start_driver(void)
{
    if (!atomic_load(&present))
        FY_TRY(load_driver());
    const fy_cu_result result = fy_cu.Init(0);
    if (result != FY_CUDA_SUCCESS)
        return fy_fail(result == FY_CUDA_ERROR_NO_DEVICE ? FERRY_ERROR_NO_DEVICE
                                                         : FERRY_ERROR_NO_DRIVER,
                       "the CUDA driver did not start: %s", explain(result).text);
    started = true;
    return FERRY_OK;
}

ferry_status fy_cuda_load(void)
{
    fy_mutex_lock(&loading);
    const ferry_status status = started ? FERRY_OK : start_driver();
    fy_mutex_unlock(&loading);
    return status;
}

/* A send to any device asks whether the driver is present, so a child must find the lock free. */
static void free_the_lock(void)
{
    fy_mutex_init(&loading);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    fy_in_forked_child(free_the_lock);
}

/* Looks once for each change in the process's libraries. */
static void look_for_driver(void)
{
    static _Atomic uint64_t loads_seen;
    const uint64_t loads = fy_library_loads();
    if (loads == atomic_load(&loads_seen))
        return;
    fy_library *library = fy_library_find(FY_CUDA_FILE);
    if (library) {
        fy_mutex_lock(&loading);
        if (!atomic_load(&present))
            (void)find_functions(library);
        fy_mutex_unlock(&loading);
    }
    atomic_store(&loads_seen, loads);
}

bool fy_cuda_is_present(void)
{
    if (!atomic_load(&present))
        look_for_driver();
    return atomic_load(&present);
}

bool fy_cuda_is_fatal(fy_cu_result result)
{
    switch (result) {
#define CASE(name, value) case FY_##name:
        FY_CUDA_STICKY_ERRORS(CASE)
#undef CASE
    case FY_CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case FY_CUDA_ERROR_DEINITIALIZED:
        return true;
    default:
        return false;
    }
}

bool fy_cuda_is_capture_error(fy_cu_result result)
{
    return result == FY_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED ||
           result == FY_CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
           result == FY_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

ferry_status fy_cuda_fail_lost(const char *name, fy_cu_result result)
{
    if (result == FY_CUDA_ERROR_CONTEXT_IS_DESTROYED)
        return fy_fail(
            FERRY_ERROR_DEVICE_LOST,
            "%s is lost: it was reset, and its memory is gone; close it and open it again", name);
    return fy_fail(FERRY_ERROR_DEVICE_LOST, "%s is lost: %s", name, explain(result).text);
}

ferry_status fy_cuda_fail(const char *name, const char *action, fy_cu_result result)
{
    if (fy_cuda_is_capture_error(result))
        return fy_fail(FERRY_ERROR_CAPTURING,
                       "%s cannot be used while a stream is being captured into a graph", name);
    return fy_fail(result == FY_CUDA_ERROR_OUT_OF_MEMORY ? FERRY_ERROR_DEVICE_MEMORY
                                                         : FERRY_ERROR_DRIVER,
                   "%s failed to %s: %s", name, action, explain(result).text);
}
