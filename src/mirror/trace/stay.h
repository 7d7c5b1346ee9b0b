/* Staying in a leaf, and going on to the next. In a heap that was built in order, most steps lead
 * only that far, so the trace can read memory in order and fetch it long before it is needed. */
#ifndef FY_STAY_H
#define FY_STAY_H

#include "mirror/trace/tracer.h"

/* Visits the queued steps that lie in the leaf, and all in it that they lead to. `from` is the
 * object that led to them. The queues are then empty. */
void fy_stay(fy_tracer *tracer, fy_leaf *leaf, uintptr_t from);

#endif
