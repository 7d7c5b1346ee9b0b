/* The end of a pull: the patch goes to the host, and each suspect becomes a link or a value. */
#ifndef FY_RELINK_H
#define FY_RELINK_H

#include "mirror/trace/trace.h"
#include "mirror/transfer/download.h"

/* If it fails, or reports a fault that is `undone`, the host is as it was. */
ferry_status fy_relink(fy_pull *pull, const fy_roots *roots);

#endif
