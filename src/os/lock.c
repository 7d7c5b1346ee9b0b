#include "os/lock.h"

#include "os/thread.h"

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
    enum { SPINS = 128 };
    if (*rounds < SPINS)
        pause_briefly();
    else if (*rounds < FY_ROUNDS_AWAKE)
        fy_thread_yield();
    else
        fy_thread_nap();
    *rounds += *rounds < FY_ROUNDS_AWAKE;
}
