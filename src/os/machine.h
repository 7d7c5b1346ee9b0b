/* What the machine has. */
#ifndef FY_MACHINE_H
#define FY_MACHINE_H

#include <stdint.h>

/* Bytes of physical memory, or 0 if the system does not say. */
uint64_t fy_memory_total(void);

#endif
