/* FERRY_AUDIT=1: finds links that were never set, and pointers that no line describes. */
#ifndef FY_AUDIT_H
#define FY_AUDIT_H

#include "mirror/trace/trace.h"
#include "mirror/transfer/image.h"

typedef struct fy_audit fy_audit;

/* NULL, with an error, if it cannot begin. */
fy_audit *fy_audit_begin(void);

/* For the trace. It tests each pointer first, and passes over the bad ones. */
fy_watcher fy_audit_watcher(fy_audit *audit);

/* Forgets the lines that it has seen, for a trace that starts again. */
void fy_audit_restart(fy_audit *audit);

/* Searches the mapped image, if there is one, and fails with all that was found. */
ferry_status fy_audit_report(fy_audit *audit, const fy_image *image);

void fy_audit_free(fy_audit *audit);

#endif
