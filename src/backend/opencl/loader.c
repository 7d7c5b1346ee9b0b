#include "backend/opencl/loader.h"

#include "os/error.h"
#include "os/library.h"
#include "os/lock.h"
#include "os/pages.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 32, MOST_DEVICES = FY_OPENCL_MOST_DEVICES };

/* A loader's result when it has no driver. */
enum { PLATFORM_NOT_FOUND = -1001 };

fy_opencl_api fy_cl;

/* All of these stay as they are once `device_count` is not 0. */
static fy_mutex loading = FY_MUTEX_INIT;
static bool has_svm_calls, takes_turns;
static fy_cl_device devices[MOST_DEVICES];
static size_t device_count;

static fy_mutex turn = FY_MUTEX_INIT;

/* Returns the first symbol of OpenCL 1.2 that is missing, or NULL. */
static const char *find_functions(fy_library *library)
{
    const char *missing = NULL;
#define FIND(name, result, ...) \
    fy_cl.name =                \
        (result(FY_DRIVER_CALL *)(__VA_ARGS__))fy_library_require(library, "cl" #name, &missing);
    FY_OPENCL_CORE_FUNCTIONS(FIND)
    if (missing)
        return missing;
    FY_OPENCL_SVM_FUNCTIONS(FIND)
#undef FIND
    has_svm_calls = !missing;
    return NULL;
}

/* The program's own OpenCL comes first: under a tool such as Oclgrind that is not the loader's,
 * and neither would know the other's handles. */
static ferry_status load_functions(void)
{
    const char *why = NULL;
    fy_library *library = fy_library_load(NULL, &why);
    if (library && !find_functions(library))
        return FERRY_OK;
    if (!(library = fy_library_load(FY_OPENCL_FILE, &why)))
        return fy_fail(FERRY_ERROR_NO_DRIVER, "no OpenCL loader could be loaded: %s", why);
    const char *missing = find_functions(library);
    if (missing)
        return fy_fail(FERRY_ERROR_NO_DRIVER,
                       "the OpenCL loader is too old: " FY_OPENCL_FILE
                       " has no %s, and ferry needs OpenCL 1.2 or later",
                       missing);
    return FERRY_OK;
}

/* OpenCL demands it, but Oclgrind has no locks. */
static bool is_thread_safe(fy_cl_device device)
{
    char name[sizeof "Oclgrind"];
    return fy_opencl_text(device, FY_CL_DEVICE_NAME, name, sizeof name) == FY_CL_SUCCESS &&
           strcmp(name, "Oclgrind") != 0;
}

/* A device may claim several types, so it may have been added already. */
static void add_device(fy_cl_device device)
{
    for (size_t i = 0; i < device_count; i++)
        if (devices[i] == device)
            return;
    takes_turns |= !is_thread_safe(device);
    if (device_count < MOST_DEVICES)
        devices[device_count++] = device;
}

/* A driver that fails must not keep the others from being used, so its result is only noted. */
static void add_devices(fy_cl_platform platform, fy_cl_flags type, fy_cl_result *failure)
{
    fy_cl_device found[MOST_DEVICES];
    uint32_t count = 0;
    const fy_cl_result result = fy_cl.GetDeviceIDs(platform, type, MOST_DEVICES, found, &count);
    if (result == FY_CL_SUCCESS)
        for (size_t i = 0; i < fy_min(count, MOST_DEVICES); i++)
            add_device(found[i]);
    else if (result != FY_CL_DEVICE_NOT_FOUND)
        *failure = result;
}

static ferry_status find_devices(void)
{
    static const fy_cl_flags types[] = {FY_CL_DEVICE_TYPE_GPU, FY_CL_DEVICE_TYPE_ACCELERATOR,
                                        FY_CL_DEVICE_TYPE_CPU};
    FY_TRY(load_functions());
    fy_cl_platform platforms[MOST_PLATFORMS];
    uint32_t count = 0;
    fy_cl_result failure = fy_cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (failure != FY_CL_SUCCESS && failure != PLATFORM_NOT_FOUND)
        return fy_fail(FERRY_ERROR_NO_DRIVER, "no OpenCL driver could be started: %s (%d)",
                       fy_opencl_error_name(failure), (int)failure);
    if (failure == PLATFORM_NOT_FOUND || count == 0)
        return fy_fail(FERRY_ERROR_NO_DRIVER, "no OpenCL driver is installed: " FY_OPENCL_FILE
                                              " found none in " FY_OPENCL_REGISTER);
    for (size_t type = 0; type < sizeof types / sizeof *types; type++)
        for (size_t i = 0; i < fy_min(count, MOST_PLATFORMS); i++)
            add_devices(platforms[i], types[type], &failure);
    if (device_count > 0)
        return FERRY_OK;
    if (failure == FY_CL_SUCCESS)
        return fy_fail(FERRY_ERROR_NO_DEVICE, "no installed OpenCL driver has a device");
    return fy_fail(FERRY_ERROR_NO_DEVICE, "no OpenCL driver could list its devices: %s (%d)",
                   fy_opencl_error_name(failure), (int)failure);
}

ferry_status fy_opencl_load(void)
{
    fy_mutex_lock(&loading);
    const ferry_status status = device_count > 0 ? FERRY_OK : find_devices();
    fy_mutex_unlock(&loading);
    return status;
}

void fy_opencl_begin(void)
{
    if (takes_turns)
        fy_mutex_lock(&turn);
}

void fy_opencl_end(void)
{
    if (takes_turns)
        fy_mutex_unlock(&turn);
}

fy_cl_device fy_opencl_device_at(int index)
{
    return (size_t)index < device_count ? devices[index] : NULL;
}

fy_cl_result fy_opencl_read_number(fy_cl_device device, fy_cl_enum question, uint64_t *number)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } answer = {.wide = 0};
    size_t size = 0;
    const fy_cl_result result =
        fy_cl.GetDeviceInfo(device, question, sizeof answer, &answer, &size);
    *number = size == sizeof answer.narrow ? answer.narrow : answer.wide;
    return result;
}

uint64_t fy_opencl_number(fy_cl_device device, fy_cl_enum question)
{
    uint64_t number = 0;
    return fy_opencl_read_number(device, question, &number) == FY_CL_SUCCESS ? number : 0;
}

fy_cl_result fy_opencl_text(fy_cl_device device, fy_cl_enum question, char *text, size_t capacity)
{
    *text = '\0';
    size_t size = 0;
    fy_cl_result result = fy_cl.GetDeviceInfo(device, question, 0, NULL, &size);
    if (result != FY_CL_SUCCESS)
        return result;
    char *whole = calloc(size + 1, 1); /* a driver refuses a buffer that is too short */
    result =
        whole ? fy_cl.GetDeviceInfo(device, question, size, whole, NULL) : FY_CL_OUT_OF_HOST_MEMORY;
    if (result == FY_CL_SUCCESS)
        (void)snprintf(text, capacity, "%s", whole);
    free(whole);
    return result;
}

fy_cl_result fy_opencl_read_svm(fy_cl_device device, fy_cl_flags *svm)
{
    *svm = 0;
    char version[sizeof "OpenCL 1."];
    fy_cl_result result = fy_opencl_text(device, FY_CL_DEVICE_VERSION, version, sizeof version);
    if (result != FY_CL_SUCCESS || !has_svm_calls || strcmp(version, "OpenCL 1.") == 0)
        return result;
    result = fy_opencl_read_number(device, FY_CL_DEVICE_SVM_CAPABILITIES, svm);
    return result == FY_CL_INVALID_VALUE ? FY_CL_SUCCESS : result; /* it never heard of SVM */
}

fy_cl_flags fy_opencl_svm(fy_cl_device device)
{
    fy_cl_flags svm = 0;
    return fy_opencl_read_svm(device, &svm) == FY_CL_SUCCESS ? svm : 0;
}

const char *fy_opencl_error_name(fy_cl_result result)
{
    switch (result) {
#define CASE(name, value) \
    case FY_##name:       \
        return #name;
        FY_OPENCL_ERRORS(CASE)
#undef CASE
    default:
        return "OpenCL error";
    }
}

ferry_status fy_opencl_fail(const char *name, const char *action, fy_cl_result result)
{
    const ferry_status status = result == FY_CL_MEM_OBJECT_ALLOCATION_FAILURE
                                    ? FERRY_ERROR_DEVICE_MEMORY
                                : result == FY_CL_OUT_OF_HOST_MEMORY ? FERRY_ERROR_HOST_MEMORY
                                                                     : FERRY_ERROR_DRIVER;
    return fy_fail(status, "%s failed to %s: %s (%d)", name, action, fy_opencl_error_name(result),
                   (int)result);
}
