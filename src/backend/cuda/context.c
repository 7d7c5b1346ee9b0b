/* Sharing the driver with the program: its current context, its captures and its earlier work. */
#include "backend/cuda/device.h"
#include "os/error.h"

static _Thread_local struct {
    unsigned depth;
    fy_cu_enum program_capture_mode;
    uint64_t number;
} this_thread;

uint64_t fy_cuda_thread_number(void)
{
    static _Atomic uint64_t numbered;
    if (this_thread.number == 0)
        this_thread.number = atomic_fetch_add(&numbered, 1) + 1;
    return this_thread.number;
}

static void lose(fy_cuda_device *device, fy_cu_result result)
{
    atomic_store_explicit(&device->lost, result, memory_order_relaxed);
    if (!atomic_exchange(&device->driver.revoked, true))
        fy_revoked_drivers++;
}

static fy_cu_result note_loss(fy_cuda_device *device, fy_cu_result result)
{
    if (result != FY_CUDA_SUCCESS && fy_cuda_is_fatal(result))
        lose(device, result);
    return result;
}

ferry_status fy_cuda_check(fy_cuda_device *device, const char *action, fy_cu_result result)
{
    if (result == FY_CUDA_SUCCESS)
        return FERRY_OK;
    if (note_loss(device, result) == atomic_load(&device->lost))
        return fy_cuda_fail_lost(device->driver.name, result);
    return fy_cuda_fail(device->driver.name, action, result);
}

/* A copy must not outlive the call that queued it. An error that a second wait repeats is sticky,
 * whatever its name. */
ferry_status fy_cuda_finish(fy_driver *driver)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    fy_cu_result result = fy_cu.StreamSynchronize(device->copy_stream);
    if (result != FY_CUDA_SUCCESS && !fy_cuda_is_fatal(result) &&
        !fy_cuda_is_capture_error(result)) {
        const fy_cu_result again = fy_cu.StreamSynchronize(device->copy_stream);
        if (again != FY_CUDA_SUCCESS)
            lose(device, result = again);
    }
    return fy_cuda_check(device, "finish a copy", result);
}

/* After a reset our streams, events and addresses are stale, and may since have been given to the
 * program. So this comes before any call that names one. */
static fy_cu_result find_loss(fy_cuda_device *device)
{
    fy_cu_result result = atomic_load_explicit(&device->lost, memory_order_relaxed);
    if (result != FY_CUDA_SUCCESS)
        return result;
    unsigned long long id = 0;
    result = fy_cu.CtxGetId(device->context, &id);
    if (result == FY_CUDA_SUCCESS && id == device->context_id)
        return result;
    const bool is_gone = result == FY_CUDA_SUCCESS || result == FY_CUDA_ERROR_INVALID_CONTEXT ||
                         result == FY_CUDA_ERROR_INVALID_VALUE;
    return note_loss(device, is_gone ? FY_CUDA_ERROR_CONTEXT_IS_DESTROYED : result);
}

/* In the default capture mode, to allocate or wait would ruin a capture on an unrelated stream. */
fy_cu_result fy_cuda_push(fy_cuda_device *device)
{
    fy_cu_result result = find_loss(device);
    if (result == FY_CUDA_SUCCESS)
        result = note_loss(device, fy_cu.CtxPushCurrent(device->context));
    if (result == FY_CUDA_SUCCESS && this_thread.depth++ == 0) {
        this_thread.program_capture_mode = FY_CU_STREAM_CAPTURE_MODE_RELAXED;
        fy_cu.ThreadExchangeStreamCaptureMode(&this_thread.program_capture_mode);
    }
    return result;
}

void fy_cuda_pop(void)
{
    if (--this_thread.depth == 0)
        fy_cu.ThreadExchangeStreamCaptureMode(&this_thread.program_capture_mode);
    fy_cu_context ours = NULL;
    fy_cu.CtxPopCurrent(&ours);
}

/* The error that using the stream would give, without the harm to the capture. */
static fy_cu_result find_capture(fy_cu_stream stream)
{
    fy_cu_enum capture = FY_CU_STREAM_CAPTURE_STATUS_NONE;
    const fy_cu_result result = fy_cu.StreamIsCapturing(stream, &capture);
    if (result == FY_CUDA_SUCCESS && capture != FY_CU_STREAM_CAPTURE_STATUS_NONE)
        return FY_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return result;
}

static fy_cu_result push_uncaptured(fy_cuda_device *device)
{
    fy_cu_result result = fy_cuda_push(device);
    if (result != FY_CUDA_SUCCESS)
        return result;
    result = note_loss(device, find_capture(device->program_stream));
    if (result != FY_CUDA_SUCCESS)
        fy_cuda_pop();
    return result;
}

ferry_status fy_cuda_enter(fy_driver *driver)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    return fy_cuda_check(device, "use its context", push_uncaptured(device));
}

void fy_cuda_leave(fy_driver *driver)
{
    (void)driver;
    fy_cuda_pop();
}

static bool is_current(const fy_cuda_device *device)
{
    fy_cu_context current = NULL;
    return fy_cu.CtxGetCurrent(&current) == FY_CUDA_SUCCESS && current == device->context;
}

/* True only if `enter` would succeed, as far as that shows without changing the context. */
static bool is_plainly_usable(fy_cuda_device *device)
{
    if (find_loss(device) != FY_CUDA_SUCCESS)
        return false;
    if (!device->driver.attached)
        return true;
    if (fy_cuda_is_default_stream(device->program_stream) && !is_current(device))
        return false;
    return find_capture(device->program_stream) == FY_CUDA_SUCCESS;
}

ferry_status fy_cuda_check_usable(fy_driver *driver)
{
    if (is_plainly_usable(fy_as_cuda(driver)))
        return FERRY_OK;
    FY_TRY(fy_cuda_enter(driver));
    fy_cuda_leave(driver);
    return FERRY_OK;
}

/* Only a thread itself can name its per-thread stream. Once a second thread has used the device,
 * we wait through the legacy stream, which runs behind every thread's. */
static fy_cu_result wait_for_per_thread_stream(fy_cuda_device *device)
{
    if (fy_cuda_thread_number() != device->home_thread)
        atomic_store(&device->left_home, true);
    if (!atomic_load(&device->left_home))
        return fy_cu.StreamSynchronize(FY_CU_STREAM_PER_THREAD);
    fy_cu_result result = find_capture(FY_CU_STREAM_LEGACY);
    if (result == FY_CUDA_SUCCESS)
        result = fy_cu.EventRecord(device->legacy_event, FY_CU_STREAM_LEGACY);
    return result == FY_CUDA_SUCCESS ? fy_cu.EventSynchronize(device->legacy_event) : result;
}

ferry_status fy_cuda_order(fy_driver *driver)
{
    fy_cuda_device *device = fy_as_cuda(driver);
    if (device->copy_stream == device->program_stream)
        return FERRY_OK;
    return fy_cuda_check(device, "wait for earlier work",
                         driver->attached ? wait_for_per_thread_stream(device)
                                          : fy_cu.CtxSynchronize());
}
