/* A stand-in for the CUDA driver, with two devices, and the calls that steer it.
 *
 * It is as unkind as the real one may be. The host cannot touch device memory, which starts as
 * junk. Queued work runs only when something must wait for it. Freed addresses and handles are the
 * first to be given out again. Tests play the program's part through its cu functions. */
#ifndef DOUBLE_H
#define DOUBLE_H

#include "backend/cuda/api.h"
#include "support/host.h"

#include <stdbool.h>

/* What the double needs of cuda.h, beyond what ferry does. */
#define DOUBLE_CONSTANTS(X)                   \
    X(CUDA_ERROR_NOT_INITIALIZED, 3)          \
    X(CUDA_ERROR_INVALID_DEVICE, 101)         \
    X(CUDA_ERROR_INVALID_HANDLE, 400)         \
    X(CUDA_ERROR_NOT_FOUND, 500)              \
    X(CUDA_ERROR_NOT_SUPPORTED, 801)          \
    X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803) \
    X(CUDA_ERROR_UNKNOWN, 999)                \
    X(CU_MEM_ATTACH_GLOBAL, 1)                \
    X(CU_STREAM_CAPTURE_MODE_GLOBAL, 0)       \
    X(CU_STREAM_CAPTURE_STATUS_ACTIVE, 1)     \
    X(CU_STREAM_CAPTURE_STATUS_INVALIDATED, 2)
enum { DOUBLE_CONSTANTS(FY_CUDA_ENUMERATOR) };

/* clang-format off */
#define DOUBLE_FUNCTIONS(X)                                 \
    X(MemAllocManaged, , fy_cu_address *, size_t, unsigned) \
    X(MemHostRegister, _v2, void *, size_t, unsigned)       \
    X(MemHostUnregister, , void *)
/* clang-format on */

#pragma GCC visibility push(default)

#define DOUBLE_PROTOTYPE(name, version, ...) \
    fy_cu_result HOST_DRIVER_ABI cu##name##version(__VA_ARGS__);
FY_CUDA_FUNCTIONS(DOUBLE_PROTOTYPE)
FY_CUDA_NEWER_FUNCTIONS(DOUBLE_PROTOTYPE)
DOUBLE_FUNCTIONS(DOUBLE_PROTOTYPE)

/* Memory as a kernel sees it now. Nonzero unless the range is within one allocation. */
int double_read(void *to, const void *device, size_t size);
int double_write(void *device, const void *from, size_t size);

/* Queues a kernel in the current context. If it returns nonzero it has faulted, and the error is
 * sticky. */
typedef int double_kernel(void *argument);
fy_cu_result double_launch(fy_cu_stream handle, double_kernel *kernel, void *argument);

/* A capture in the global mode. The end tells whether it is still valid and empty. */
void double_begin_capture(fy_cu_stream handle);
bool double_end_capture(fy_cu_stream handle);

/* Like cudaDeviceReset. The next retain makes a new context under the old handle. */
void double_reset(fy_cu_device device);

/* Until a reset, the context is a green one: to push it on any thread but this is a misuse. */
void double_make_green(fy_cu_device device);

/* Until a reset, the context repeats this error, and runs nothing. */
void double_break(fy_cu_device device, fy_cu_result sticky);

/* `refuse` is given each call's name first. If it returns nonzero, so does the call, at once. */
void double_intercept(int (*refuse)(const char *call));

/* Copies, fills and kernels of ferry's that have yet to run. */
size_t double_pending_copies(void);

#define DOUBLE_CARD_BYTES ((size_t)2 << 30)

/* The most bytes that may be live at once. */
void double_limit_memory(size_t device_bytes, size_t pinned_bytes);

/* Without unified addressing, pointer queries fail, and a device address is only a number, which
 * the host may be using too. Change it while nothing is allocated. DOUBLE_NO_UVA=1 in the
 * environment makes the double start without. */
void double_set_unified(bool wanted);

/* Without unified addressing, later allocations get the first free device addresses from here.
 * NULL is the default, a low address. */
void double_number_from(const void *host_address);

void double_set_init_result(fy_cu_result result);

/* Any later driver call aborts the process. */
void double_forbid_calls(void);

typedef struct double_counts {
    size_t device_blocks, device_bytes, pinned_blocks, pinned_bytes; /* live */
    size_t streams, events, modules, retains;                        /* live */
    size_t allocations;                                              /* ever made */
    size_t misuses; /* calls with a bad handle, range or context */
} double_counts;

double_counts double_count(void);

#pragma GCC visibility pop

#endif
