/* Which calls start a copy to the host, and which may wait for one. */
#ifndef TOOLS_LINT_WAITS_H
#define TOOLS_LINT_WAITS_H

#include "source/parser.h"

/* The host's end of an asynchronous download, or the null cursor for any other call. */
CXCursor download_destination(CXCursor call);

/* Whether the code itself may wait, leaving aside what is inside it. True unless it plainly
 * does not. */
bool may_wait(CXCursor code);

/* The same for all that is inside it. */
bool may_wait_within(CXCursor code);

#endif
