/* The records of an OpenCL device and of its allocations. */
#ifndef FY_OPENCL_DEVICE_H
#define FY_OPENCL_DEVICE_H

#include "backend/opencl/loader.h"
#include "backend/opencl/opencl.h"
#include "os/lock.h"

#include <stdatomic.h>

typedef enum fy_opencl_kernel {
    FY_FIND_CHANGES,
    FY_ACCEPT_CHANGES,
    FY_OPENCL_KERNELS
} fy_opencl_kernel;

typedef struct fy_opencl_device {
    fy_driver driver;
    fy_opencl_handles cl;
    bool fine_grained;         /* it has SVM that the host and kernels may both use at any time */
    size_t base_align;         /* of a sub-buffer, in bytes */
    _Atomic fy_cl_result lost; /* the fatal result, once there has been one */

    /* A user event may hold up the program's queue, so allocating and freeing keep off it. */
    fy_cl_queue side_queue;
    atomic_bool stalled;              /* the last poll gave up */
    fy_mutex retired_lock;            /* taken after fy_opencl_begin */
    struct fy_opencl_memory *retired; /* freed, but queued commands may still use it */

    /* Our own kernels, once they have been needed. A kernel holds one set of arguments, so the lock
     * is kept until it is queued. It is taken after fy_opencl_begin. */
    fy_mutex kernels_lock;
    fy_cl_program program;
    fy_cl_kernel kernels[FY_OPENCL_KERNELS];
} fy_opencl_device;

/* A sub-buffer that was given to a kernel. */
typedef struct fy_opencl_view {
    fy_cl_region region;
    fy_cl_buffer buffer;
} fy_opencl_view;

/* A segment's handle: SVM, a buffer, or a buffer that is mapped. */
typedef struct fy_opencl_memory {
    fy_cl_context context;
    fy_cl_buffer buffer;  /* NULL for SVM */
    void *pointer;        /* as the driver gave it; NULL for a buffer that is not mapped */
    fy_cl_event last_use; /* a marker, once it is retired */

    /* These belong to arguments.c. */
    fy_opencl_view *views; /* by origin */
    size_t view_count, view_capacity;
    bool shared;

    struct fy_opencl_memory *previous, *next; /* among those that are shared, or retired */
} fy_opencl_memory;

static inline fy_opencl_device *fy_as_opencl(fy_driver *driver)
{
    return (fy_opencl_device *)driver;
}

static inline fy_opencl_memory *fy_opencl_memory_of(const fy_segment *segment)
{
    return segment->handle;
}

/* Turns a result into a status, and remembers a fatal one. */
ferry_status fy_opencl_check(fy_opencl_device *device, const char *action, fy_cl_result result);

/* Go round a call on the device's queue, in place of fy_opencl_begin and fy_opencl_end. A command
 * is a call that queues something. */
fy_cl_queue fy_opencl_begin_command(fy_driver *driver);
ferry_status fy_opencl_end_command(fy_driver *driver, const char *action, fy_cl_result result);
ferry_status fy_opencl_end_call(fy_driver *driver, const char *action, fy_cl_result result);

/* Waits for all that is queued, and tries again if that fails. A queue that fails twice is lost.
 * Returns the first result. */
fy_cl_result fy_opencl_drain(fy_opencl_device *device);

/* Like clWaitForEvents, but says so if the command ended for want of memory. */
fy_cl_result fy_opencl_wait(fy_cl_event event);

/* Whether an event of the device's queue has ended. It waits some milliseconds for that, unless the
 * last poll did so in vain. */
bool fy_opencl_poll(fy_opencl_device *device, fy_cl_event event);

/* Frees the retired memory that is no longer in use, or with `all`, the rest too. */
void fy_opencl_free_retired(fy_opencl_device *device, bool all);

/* Has later opens make a new context. */
void fy_opencl_stop_sharing_context(const fy_opencl_device *device);

/* Entries of the back end's table. */
ferry_status fy_opencl_check_usable(fy_driver *driver);
ferry_status fy_opencl_open(int index, fy_driver **driver);
void fy_opencl_close(fy_driver *driver);
size_t fy_opencl_list(ferry_device_entry *entries, size_t capacity);
ferry_status fy_opencl_allocate(fy_driver *driver, fy_segment *segment);
void fy_opencl_free(fy_driver *driver, const fy_segment *segment);
bool fy_opencl_share(const fy_segment *segment);
void fy_opencl_forget(const fy_segment *segment, size_t offset, size_t size);
ferry_status fy_opencl_find_changes(fy_driver *driver, fy_location image, fy_location twin,
                                    size_t size, fy_location list, size_t capacity);
ferry_status fy_opencl_accept_changes(fy_driver *driver, fy_location twin, fy_location list,
                                      size_t count);

/* Fails unless the kernel is there, and this argument can take a pointer. */
ferry_status fy_opencl_require_pointer(fy_opencl_argument argument);

/* Turns the result of setting an argument into a status. */
ferry_status fy_opencl_check_set(const char *name, fy_opencl_argument argument,
                                 fy_cl_result result);

/* Undoes all that was done to give the memory to kernels. */
void fy_opencl_withdraw(fy_opencl_memory *memory);

#endif
