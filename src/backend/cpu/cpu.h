/* A device whose memory is a separate block of the host's. Its queue runs at once, so there is
 * never anything to wait for. */
#ifndef FY_CPU_H
#define FY_CPU_H

#include "backend/backend.h"

extern const fy_backend fy_cpu_backend;

#endif
