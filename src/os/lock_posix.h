#ifndef FY_LOCK_POSIX_H
#define FY_LOCK_POSIX_H

#include <pthread.h>

typedef pthread_mutex_t fy_mutex;
typedef pthread_cond_t fy_condition;
#define FY_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define FY_CONDITION_INIT PTHREAD_COND_INITIALIZER

static inline void fy_mutex_lock(fy_mutex *mutex)
{
    (void)pthread_mutex_lock(mutex);
}

static inline void fy_mutex_unlock(fy_mutex *mutex)
{
    (void)pthread_mutex_unlock(mutex);
}

static inline void fy_condition_wait(fy_condition *condition, fy_mutex *mutex)
{
    (void)pthread_cond_wait(condition, mutex);
}

static inline void fy_condition_signal(fy_condition *condition)
{
    (void)pthread_cond_signal(condition);
}

#endif
