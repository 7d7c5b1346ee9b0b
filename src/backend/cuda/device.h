/* A CUDA device's record, and the calls that bind it to a context and a stream. */
#ifndef FY_CUDA_DEVICE_H
#define FY_CUDA_DEVICE_H

#include "backend/cuda/cuda.h"
#include "backend/cuda/loader.h"
#include "os/lock.h"

#include <stdatomic.h>

typedef struct fy_cuda_device {
    fy_driver driver;
    fy_cu_device handle;
    bool retains_primary;
    bool unified; /* its addresses are distinct from the host's */

    /* A reset keeps the primary context's handle, and changes its id. */
    fy_cu_context context;
    unsigned long long context_id;
    bool has_context_id;
    _Atomic fy_cu_result lost; /* the fatal result, once there has been one */

    /* The stream that was attached, or else the legacy one, which shows most captures. */
    fy_cu_stream program_stream;
    fy_cu_stream copy_stream; /* the same, or one of our own */

    /* Only where `program_stream` is the per-thread stream. */
    uint64_t home_thread;
    atomic_bool left_home;
    fy_cu_event legacy_event;

    fy_mutex module_lock;
    fy_cu_module module; /* our own kernels, once one has been needed */
} fy_cuda_device;

static inline fy_cuda_device *fy_as_cuda(fy_driver *driver)
{
    return (fy_cuda_device *)driver;
}

/* Such a handle means a stream of whichever context is current. */
static inline bool fy_cuda_is_default_stream(fy_cu_stream stream)
{
    return stream == FY_CU_STREAM_LEGACY || stream == FY_CU_STREAM_PER_THREAD;
}

/* Turns a result into a status, and remembers a fatal one. */
ferry_status fy_cuda_check(fy_cuda_device *device, const char *action, fy_cu_result result);

/* Makes the device's context current, unless it is lost. Sets no error. Pop follows a success. */
fy_cu_result fy_cuda_push(fy_cuda_device *device);
void fy_cuda_pop(void);

/* Entries of the back end's table. */
ferry_status fy_cuda_open(int index, fy_driver **driver);
void fy_cuda_close(fy_driver *driver);
size_t fy_cuda_list(ferry_device_entry *entries, size_t capacity);
bool fy_cuda_locate(const void *address, fy_foreign *found);
ferry_status fy_cuda_check_usable(fy_driver *driver);
ferry_status fy_cuda_enter(fy_driver *driver);
void fy_cuda_leave(fy_driver *driver);
ferry_status fy_cuda_order(fy_driver *driver);
ferry_status fy_cuda_finish(fy_driver *driver);
ferry_status fy_cuda_find_changes(fy_driver *driver, fy_location image, fy_location twin,
                                  size_t size, fy_location list, size_t capacity);
ferry_status fy_cuda_accept_changes(fy_driver *driver, fy_location twin, fy_location list,
                                    size_t count);

/* Without unified addressing: gives a device segment a host range that stands for it, and takes
 * that back. */
ferry_status fy_cuda_add_stand_in(const fy_cuda_device *device, fy_segment *segment);
void fy_cuda_remove_stand_in(const fy_segment *segment);

/* `locate`, without unified addressing. */
bool fy_cuda_locate_in_contexts(const void *address, fy_foreign *found);

/* A number for the calling thread, which no other thread ever gets. */
uint64_t fy_cuda_thread_number(void);

#endif
