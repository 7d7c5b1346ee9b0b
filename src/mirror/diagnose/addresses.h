/* Finding words that hold a host address, and that no line describes. */
#ifndef FY_ADDRESSES_H
#define FY_ADDRESSES_H

#include "mirror/transfer/image.h"
#include "os/readable.h"

bool fy_is_device_memory(uintptr_t address);

/* Their addresses and values, by address. It reads all that goes up. */
ferry_status fy_find_undescribed(const fy_image *image, const fy_readable *readable,
                                 fy_arena *arena, fy_notes *found);

#endif
