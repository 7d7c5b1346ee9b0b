/* How each system fills in an fy_readable. */
#ifndef FY_READABLE_H
#define FY_READABLE_H

#include "os/pages.h"

/* Adds a range above all the others, and may move the list. False if memory ran out. */
bool fy_readable_add(fy_readable **readable, uintptr_t begin, uintptr_t end);

/* Adds all that this process may read. False if that could not be done. */
bool fy_readable_fill(fy_readable **readable);

#endif
