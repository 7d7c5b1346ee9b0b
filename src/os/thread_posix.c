#include "os/thread.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

static void *enter(void *thread)
{
    ((fy_thread *)thread)->run();
    return NULL;
}

/* The program's signals are not ours to handle, but a fault in a description must reach its
 * handler. */
bool fy_thread_start(fy_thread *thread, void (*run)(void))
{
    sigset_t blocked;
    sigset_t before;
    (void)sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        (void)sigdelset(&blocked, faults[i]);
    (void)pthread_sigmask(SIG_SETMASK, &blocked, &before);
    thread->run = run;
    const bool started = pthread_create(&thread->handle, NULL, enter, thread) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void fy_thread_join(fy_thread *thread)
{
    (void)pthread_join(thread->handle, NULL);
}

void fy_thread_yield(void)
{
    (void)sched_yield();
}

void fy_thread_nap(void)
{
    enum { NANOSECONDS = 50000 };
    (void)nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS}, NULL);
}

void fy_in_forked_child(void (*forget)(void))
{
    (void)pthread_atfork(NULL, NULL, forget);
}
