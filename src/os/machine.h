/* What the machine has. */
#ifndef FY_MACHINE_H
#define FY_MACHINE_H

#include <stdint.h>

/* Bytes of physical memory, or a container's limit if that is lower. 0 if the system does not say.
 */
uint64_t fy_memory_total(void);

/* How much of that is not in use. */
uint64_t fy_memory_free(void);

/* The cores that this thread may run on: at least 1. */
int fy_core_count(void);

/* The same for the process that started this one, or 1 if that is not known. */
int fy_parent_core_count(void);

/* How many cores' worth of time a container allows, rounded up. INT_MAX if it sets no quota. */
int fy_core_quota(void);

#endif
