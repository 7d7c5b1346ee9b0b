/* Watching each line of a retrace costs ten times what a trace does. So it first skims: the usual
 * lines run as in a send, each step is checked before it is visited, and the marks are compared
 * with the map afterwards. Only if that finds something amiss are all the lines watched.
 *
 * A description may read through a link in its very next line, before any step is checked. So an
 * object with a suspect that is not plainly a link to something sent is watched from the start. */
#ifndef FY_SKIM_H
#define FY_SKIM_H

#include "mirror/transfer/retrace.h"

/* All of a prepared retrace. */
ferry_status fy_retrace_run(fy_retrace *retrace);

#endif
