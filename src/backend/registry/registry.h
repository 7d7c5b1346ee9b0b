/* The list of back ends, through which the layers above reach them without naming any. */
#ifndef FY_REGISTRY_H
#define FY_REGISTRY_H

#include "backend/backend.h"

/* Every back end, and then NULL. */
extern const fy_backend *const fy_backends[];

/* Opens a device by a name such as "cuda:1". */
ferry_status fy_driver_open(const char *name, fy_driver **driver);

#endif
