#include "engine.h"

#include "blocks.h"
#include "flights.h"
#include "slots.h"
#include "suspicions.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_inside __attribute__((tls_model("initial-exec")));

bool fy_engine_enter(void)
{
    if (is_inside)
        return false;
    is_inside = true;
    pthread_mutex_lock(&lock);
    return true;
}

bool fy_engine_enter_soon(void)
{
    if (is_inside)
        return false;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    is_inside = pthread_mutex_timedlock(&lock, &deadline) == 0;
    return is_inside;
}

void fy_engine_leave(void)
{
    pthread_mutex_unlock(&lock);
    is_inside = false;
}

/* Another thread may have been halfway through a change, so the tables are abandoned, not freed. */
void engine_forked(void)
{
    pthread_mutex_init(&lock, NULL);
    is_inside = false;
    fy_blocks_abandon();
    fy_flights_abandon();
    fy_order_abandon();
    fy_slots_abandon();
    fy_suspicions_abandon();
}
