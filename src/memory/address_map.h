/* Which addresses are a device's. */
#ifndef FY_ADDRESS_MAP_H
#define FY_ADDRESS_MAP_H

#include <stdbool.h>

/* Whether ferry allocated this address as device memory, on any device. Takes no lock. Such memory
 * shares no aligned 64 KiB with the host's. */
bool fy_is_ferry_device_memory(const void *address);

/* Whether a loaded driver holds this address as memory that the host cannot touch. It costs a
 * driver call. Such memory shares no aligned 2 MiB with the host's. */
bool fy_is_driver_device_memory(const void *address);

#endif
