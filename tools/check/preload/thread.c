#include "check/preload/thread.h"

#include "check/events.h"

_Thread_local thread_state this_thread;

bool enter_driver(void)
{
    if (this_thread.driver_depth++)
        return false;
    this_thread.has_erred = false;
    return true;
}

void leave_driver(void)
{
    /* An adapter may attach in the middle of a call, and so see only its end. */
    if (this_thread.driver_depth)
        this_thread.driver_depth--;
}
