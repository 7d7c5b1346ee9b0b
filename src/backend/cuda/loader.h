/* Loads the CUDA driver, and puts its errors into words. */
#ifndef FY_CUDA_LOADER_H
#define FY_CUDA_LOADER_H

#include "backend/cuda/api.h"

#include <ferry.h>
#include <stdbool.h>

/* Usable once the driver is loaded. */
extern fy_cuda_api fy_cu;

/* Loads and starts the driver, unless that is done. */
ferry_status fy_cuda_load(void);

/* Whether `fy_cu` is usable because we or the program loaded the driver. It may not be started. */
bool fy_cuda_is_present(void);

/* Whether nothing more can be done in a context that gave this result. */
bool fy_cuda_is_fatal(fy_cu_result result);
bool fy_cuda_is_capture_error(fy_cu_result result);

/* Records that the device of this name failed to `action`, such as "copy to the device". */
__attribute__((cold)) ferry_status fy_cuda_fail(const char *name, const char *action,
                                                fy_cu_result result);
__attribute__((cold)) ferry_status fy_cuda_fail_lost(const char *name, fy_cu_result result);

#endif
