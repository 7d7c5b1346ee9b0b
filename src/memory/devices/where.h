/* What an address points into. */
#ifndef FY_WHERE_H
#define FY_WHERE_H

#include "backend/backend.h"

/* "device memory" */
const char *fy_kind_name(ferry_memory_kind kind);

/* The back end whose driver knows this address, or NULL. It costs a driver call. */
const fy_backend *fy_locate_foreign(const void *address, fy_foreign *found);

/* Whether this is device memory that no driver would own up to. It shares no slab page with the
 * host's. */
bool fy_is_opaque(const void *address);

/* Whether a driver holds this address as memory that the host cannot touch. Such memory shares no
 * aligned 2 MiB with the host's. */
bool fy_is_driver_device_memory(const void *address);

#endif
