/* Entries of the back end's table that compare an image with its twin. */
#ifndef FY_CPU_CHANGES_H
#define FY_CPU_CHANGES_H

#include "backend/backend.h"

ferry_status fy_cpu_find_changes(fy_driver *driver, fy_location image, fy_location twin,
                                 size_t size, fy_location list, size_t capacity);
ferry_status fy_cpu_accept_changes(fy_driver *driver, fy_location twin, fy_location list,
                                   size_t count);

#endif
