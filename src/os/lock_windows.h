/* An SRWLOCK and a CONDITION_VARIABLE, without the macros that windows.h would bring everywhere. */
#ifndef FY_LOCK_WINDOWS_H
#define FY_LOCK_WINDOWS_H

typedef struct fy_mutex {
    void *state;
} fy_mutex;

typedef struct fy_condition {
    void *state;
} fy_condition;

#define FY_MUTEX_INIT \
    {                 \
        0             \
    }
#define FY_CONDITION_INIT \
    {                     \
        0                 \
    }

void fy_mutex_lock(fy_mutex *mutex);
void fy_mutex_unlock(fy_mutex *mutex);
void fy_condition_wait(fy_condition *condition, fy_mutex *mutex);
void fy_condition_signal(fy_condition *condition);

#endif
