/* Running commands, and telling a failed one from a lost device. Drivers report a kernel's fault in
 * many ways, and NVIDIA's often as CL_OUT_OF_RESOURCES, which also means that memory is short. */
#include "backend/opencl/device.h"
#include "os/error.h"

/* NVIDIA's result for a kernel's bad access. */
enum { ILLEGAL_ACCESS = -9999 };

ferry_status fy_opencl_check_usable(fy_driver *driver)
{
    const fy_cl_result lost =
        atomic_load_explicit(&fy_as_opencl(driver)->lost, memory_order_relaxed);
    if (lost == FY_CL_SUCCESS)
        return FERRY_OK;
    return fy_fail(FERRY_ERROR_DEVICE_LOST,
                   "%s is lost: its queue no longer works, as after a kernel's fault: %s (%d); "
                   "close it and open it again",
                   driver->name, fy_opencl_error_name(lost), (int)lost);
}

static void lose(fy_opencl_device *device, fy_cl_result result)
{
    fy_cl_result none = FY_CL_SUCCESS;
    if (atomic_compare_exchange_strong(&device->lost, &none, result))
        fy_opencl_stop_sharing_context(device);
}

/* We hold the queue, so only a fault can have made it invalid. Once a command has been terminated,
 * OpenCL promises nothing more of its context. */
static bool is_fatal(fy_cl_result result)
{
    return result == FY_CL_INVALID_COMMAND_QUEUE || result == ILLEGAL_ACCESS ||
           result == FY_CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

ferry_status fy_opencl_check(fy_opencl_device *device, const char *action, fy_cl_result result)
{
    if (result == FY_CL_SUCCESS)
        return FERRY_OK;
    if (is_fatal(result))
        lose(device, result);
    FY_TRY(fy_opencl_check_usable(&device->driver));
    return fy_opencl_fail(device->driver.name, action, result);
}

fy_cl_result fy_opencl_drain(fy_opencl_device *device)
{
    const fy_cl_result result = fy_cl.Finish(device->cl.queue);
    if (result != FY_CL_SUCCESS &&
        (is_fatal(result) || fy_cl.Finish(device->cl.queue) != FY_CL_SUCCESS))
        lose(device, result);
    device->stalled = false;
    return result;
}

fy_cl_result fy_opencl_wait(fy_cl_event event)
{
    const fy_cl_result result = fy_cl.WaitForEvents(1, &event);
    fy_cl_result ending = result;
    if (result == FY_CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        (void)fy_cl.GetEventInfo(event, FY_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof ending,
                                 &ending, NULL);
    return ending == FY_CL_MEM_OBJECT_ALLOCATION_FAILURE ? ending : result;
}

bool fy_opencl_poll(fy_opencl_device *device, fy_cl_event event)
{
    enum { PATIENCE = FY_ROUNDS_AWAKE + 100 }; /* a hundred naps */
    unsigned rounds = 0;
    for (unsigned polls = device->stalled ? PATIENCE : 0;; polls++) {
        fy_cl_result state = FY_CL_COMPLETE; /* errors are below it */
        if (fy_cl.GetEventInfo(event, FY_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                               NULL) != FY_CL_SUCCESS)
            (void)fy_opencl_drain(device);
        if (state <= FY_CL_COMPLETE || polls == PATIENCE) {
            device->stalled = state > FY_CL_COMPLETE;
            return state <= FY_CL_COMPLETE;
        }
        fy_back_off(&rounds);
    }
}

fy_cl_queue fy_opencl_begin_command(fy_driver *driver)
{
    fy_opencl_begin();
    return fy_as_opencl(driver)->cl.queue;
}

/* After a failure, no copy may be left to outlive the call, and the wait shows up a fault. */
ferry_status fy_opencl_end_call(fy_driver *driver, const char *action, fy_cl_result result)
{
    fy_opencl_device *device = fy_as_opencl(driver);
    if (result != FY_CL_SUCCESS)
        (void)fy_opencl_drain(device);
    fy_opencl_end();
    return fy_opencl_check(device, action, result);
}

/* A driver may hold a command back until a flush, and then the link would idle while we pack. */
ferry_status fy_opencl_end_command(fy_driver *driver, const char *action, fy_cl_result result)
{
    return fy_opencl_end_call(driver, action,
                              result == FY_CL_SUCCESS ? fy_cl.Flush(fy_as_opencl(driver)->cl.queue)
                                                      : result);
}
