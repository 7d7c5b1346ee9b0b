#include "os/lock.h"

#include <sched.h>
#include <time.h>

static void pause_briefly(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

void fy_back_off(unsigned *rounds)
{
    enum { SPINS = 128, NAP_NANOSECONDS = 50000 };
    if (*rounds < SPINS)
        pause_briefly();
    else if (*rounds < FY_ROUNDS_AWAKE)
        (void)sched_yield();
    else
        (void)nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    *rounds += *rounds < FY_ROUNDS_AWAKE;
}

void fy_around_fork(void (*before)(void), void (*after)(void))
{
    (void)pthread_atfork(before, after, after);
}
