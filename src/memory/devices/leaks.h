/* Listing what is live on a device. */
#ifndef FY_LEAKS_H
#define FY_LEAKS_H

#include "memory/devices/device.h"

/* FERRY_ERROR_LEAK, listing what is live on the device, if anything is. With FERRY_LEAKS=1 it
 * prints the list too. */
ferry_status fy_report_leaks(ferry_device *device);

#endif
