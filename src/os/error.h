/* Each thread's last failure. */
#ifndef FY_ERROR_H
#define FY_ERROR_H

#include <ferry.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { FY_ERROR_LENGTH = 4096 };

/* Records a failure for this thread and returns `status`. Arguments may be ferry_last_error(). */
__attribute__((cold, format(printf, 2, 3))) ferry_status fy_fail(ferry_status status,
                                                                 const char *format, ...);

/* FERRY_ERROR_HOST_MEMORY, naming what the bytes were for. */
__attribute__((cold)) ferry_status fy_fail_memory(size_t size, const char *purpose);

/* Carries the first failure among a job's threads back to the caller. */
typedef struct fy_first_error {
    _Atomic ferry_status status;
    char message[FY_ERROR_LENGTH];
} fy_first_error;

static inline void fy_first_error_init(fy_first_error *first)
{
    atomic_init(&first->status, FERRY_OK);
}

static inline bool fy_first_error_is_set(const fy_first_error *first)
{
    return atomic_load_explicit(&first->status, memory_order_relaxed) != FERRY_OK;
}

/* Keeps this thread's last failure if `status` is one and none came before. */
void fy_first_error_keep(fy_first_error *first, ferry_status status);

/* Ends the job as a failure would, for a caller that words the reason itself. */
void fy_first_error_stop(fy_first_error *first);

/* After the threads have joined: makes the kept failure, if any, this thread's. */
ferry_status fy_first_error_raise(const fy_first_error *first);

/* Returns from the calling function if `call` fails. */
#define FY_TRY(call)                          \
    do {                                      \
        const ferry_status fy_tried = (call); \
        if (fy_tried != FERRY_OK)             \
            return fy_tried;                  \
    } while (0)

#endif
