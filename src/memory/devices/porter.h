/* Devices of ferry's own, for copies to and from memory that the program had from a driver. They
 * are opened, not attached, so they wait for all of the card's work, and no caller can close them.
 */
#ifndef FY_PORTER_H
#define FY_PORTER_H

#include "backend/backend.h"

/* NULL, with an error, if the card cannot be opened. */
ferry_device *fy_porter_hire(const fy_backend *backend, int index);
void fy_porter_dismiss(ferry_device *device);

/* Closes those that no thread is using. */
void fy_close_idle_porters(void);

#endif
