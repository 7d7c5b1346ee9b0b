/* Suspects within the reach of kernels. A kernel need not follow a pointer that it can reach, so
 * each is a warning at most, and is kept in case the kernel faults. */
#ifndef CHECK_ENGINE_SUSPICIONS_H
#define CHECK_ENGINE_SUSPICIONS_H

#include "slots.h"

/* It may let go of the engine's lock, as fy_driver_knows does. */
void fy_suspicion_raise(const launch *wanted, size_t index, fy_suspect suspect, fy_work work);

/* The device starts afresh, so its next fault is a new one. */
void fy_suspicions_reset(void);

void fy_suspicions_abandon(void);

static inline const char *fy_kernel_name(const launch *wanted)
{
    return wanted->kernel ? wanted->kernel : "the kernel";
}

#endif
