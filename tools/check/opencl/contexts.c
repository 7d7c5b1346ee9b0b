/* The calls that limit what the adapter can know of a program's objects and commands. */
#include "check/opencl/adapter.h"

#include <string.h>

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);

static void expect_unseen_commands(bool can_block)
{
    note_unseen_commands(can_block);
    note_unchecked(UNCHECKED_ORDER);
}

/* Any other property may share objects with OpenGL, EGL or the like. */
static void watch_for_sharing(const char *call, const cl_context_properties *properties)
{
    for (; call && properties && *properties; properties += 2)
        if (*properties != CL_CONTEXT_PLATFORM) {
            expect_unseen_objects();
            expect_unseen_commands(false);
        }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices, context_callback notify, void *data,
                           cl_int *status)
{
    BEGIN_CALL;
    watch_for_sharing(call, properties);
    return REAL(clCreateContext)(properties, count, devices, notify, data, status);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   context_callback notify, void *data, cl_int *status)
{
    BEGIN_CALL;
    watch_for_sharing(call, properties);
    return REAL(clCreateContextFromType)(properties, type, notify, data, status);
}

/* Of the extensions' functions, only copies, maps and frees can block, and a callback may tell the
 * program as much as a wait would. */
static bool can_wait_unseen(const char *name)
{
    return strstr(name, "EnqueueMemcpy") || strstr(name, "SVMMemcpy") || strstr(name, "SVMMap") ||
           strstr(name, "BlockingFree") || strstr(name, "Destructor");
}

static void *extension_found(const char *call, const char *name, void *function)
{
    if (!call || !function)
        return function;
    if (!strstr(name, "Get") && !strstr(name, "Set"))
        expect_unseen_objects();
    if (strstr(name, "Enqueue") || strstr(name, "CreateEvent") || can_wait_unseen(name))
        expect_unseen_commands(can_wait_unseen(name));
    return function;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    BEGIN_CALL;
    return extension_found(call, name, REAL(clGetExtensionFunctionAddress)(name));
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    BEGIN_CALL;
    return extension_found(call, name,
                           REAL(clGetExtensionFunctionAddressForPlatform)(platform, name));
}

/* A sampler at the address of a released buffer must not be taken for it, as a kernel's argument.
 */
static cl_sampler sampler_made(const char *call, cl_sampler sampler)
{
    if (call && sampler)
        handle_put((handle){.start = (uintptr_t)sampler, .type = HANDLE_UNKNOWN});
    return sampler;
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *status)
{
    BEGIN_CALL;
    return sampler_made(call,
                        REAL(clCreateSampler)(context, normalized, addressing, filter, status));
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *properties, cl_int *status)
{
    BEGIN_CALL;
    return sampler_made(call, REAL(clCreateSamplerWithProperties)(context, properties, status));
}
