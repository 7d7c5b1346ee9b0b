/* A list cannot be shared out as a tree can: only one thread knows its next node. So a scout runs
 * ahead along it, marks nothing, and leaves a starting point for the others every so often. */
#ifndef FY_SCOUT_H
#define FY_SCOUT_H

#include "mirror/trace/tracer.h"

/* Follows the step's line from object to object, until the list ends or the others have enough.
 * False if it was no list. The tracer's queue must be empty. */
bool fy_scout(fy_tracer *tracer, ferry_step step);

#endif
