/* Which addresses are a device's. */
#ifndef FY_ADDRESS_MAP_H
#define FY_ADDRESS_MAP_H

#include "backend/backend.h"

/* Records a device segment, which stays where it is until it is removed. */
ferry_status fy_address_map_add(const fy_driver *driver, const fy_segment *segment);
void fy_address_map_remove(const fy_segment *segment);

/* Whether ferry allocated this address as device memory, on any device. Takes no lock. Such memory
 * shares no aligned 64 KiB with the host's. */
bool fy_is_ferry_device_memory(const void *address);

/* Whether a loaded driver holds this address as memory that the host cannot touch. It costs a
 * driver call. Such memory shares no aligned 2 MiB with the host's. */
bool fy_is_driver_device_memory(const void *address);

#endif
