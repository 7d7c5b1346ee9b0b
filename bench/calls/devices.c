/* Calls that have no size. One device is open throughout, so the driver has started. */
#include "calls.h"

static ferry_device *device;

static void set_up(ferry_device *on, size_t size)
{
    (void)size;
    device = on;
}

static ferry_device *open_another(void)
{
    return require_made(ferry_open(ferry_device_name(device)));
}

static double time_open(void)
{
    TIME(seconds, ferry_device *another = open_another());
    require_ok(ferry_close(another));
    return seconds;
}

static double time_close(void)
{
    ferry_device *another = open_another();
    TIME(seconds, require_ok(ferry_close(another)));
    return seconds;
}

static double time_first_alloc(void)
{
    ferry_device *another = open_another();
    TIME(seconds, char *block = require_made(ferry_alloc(another, char, 1)));
    require_ok(ferry_free(block));
    require_ok(ferry_close(another));
    return seconds;
}

static double time_cuda_attach(void)
{
    TIME(seconds,
         ferry_device *attached = require_made(ferry_cuda_attach(ferry_cuda_stream(device))));
    require_ok(ferry_close(attached));
    return seconds;
}

static double time_opencl_attach(void)
{
    TIME(seconds,
         ferry_device *attached = require_made(ferry_opencl_attach(ferry_opencl_queue(device))));
    require_ok(ferry_close(attached));
    return seconds;
}

static void list_devices(void)
{
    ferry_device_entry entries[8];
    require(ferry_list_devices(entries, 8) > 0, "no device is listed");
}

static void wait_idle(void)
{
    require_ok(ferry_wait(device));
}

static void name_and_model(void)
{
    require(*ferry_device_name(device) && *ferry_device_model(device), "the device has no name");
}

static void refused_call(void)
{
    require(ferry_push(NULL) == FERRY_ERROR_ARGUMENT, "a push of nothing was not refused");
}

static void last_failure(void)
{
    require(*ferry_status_name(ferry_last_status()) && ferry_last_error(),
            "the last failure has no words");
}

static void cuda_stream(void)
{
    require_made(ferry_cuda_stream(device));
}

static void opencl_handles(void)
{
    require(ferry_opencl_context(device) && ferry_opencl_device(device) &&
                ferry_opencl_queue(device) && ferry_opencl_build_options(device),
            "a handle is missing");
}

static const call calls[] = {
    {"open", .timed = time_open},
    {"close", .timed = time_close},
    {"alloc, a device's first", .timed = time_first_alloc},
    {"cuda_attach", .timed = time_cuda_attach, .only_on = "cuda"},
    {"opencl_attach", .timed = time_opencl_attach, .only_on = "opencl"},
    {"list_devices", .each = list_devices},
    {"wait, idle", .each = wait_idle},
    {"device_name + device_model", .each = name_and_model},
    {"a call that is refused", .each = refused_call},
    {"last_error and its status", .each = last_failure},
    {"cuda_stream", .each = cuda_stream, .only_on = "cuda"},
    {"the four OpenCL handles", .each = opencl_handles, .only_on = "opencl"},
    {0},
};

const call_group device_calls = {.set_up = set_up, .calls = calls};
