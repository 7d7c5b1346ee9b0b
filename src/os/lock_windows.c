#include "os/lock.h"

#include <windows.h>

_Static_assert(sizeof(fy_mutex) == sizeof(SRWLOCK) &&
                   sizeof(fy_condition) == sizeof(CONDITION_VARIABLE),
               "the locks differ from Windows's");

void fy_mutex_lock(fy_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void fy_mutex_unlock(fy_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void fy_condition_wait(fy_condition *condition, fy_mutex *mutex)
{
    (void)SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void fy_condition_signal(fy_condition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void fy_around_fork(void (*before)(void), void (*after)(void))
{
    (void)before, (void)after; /* Windows has no fork */
}
