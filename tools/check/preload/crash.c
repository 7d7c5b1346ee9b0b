/* The kernel holds our handler, with the program's own mask and flags. The program is shown the
 * action that it set, and that action still runs. */
#include "check/preload/crash.h"

#include "check/host.h"
#include "check/preload/system.h"
#include "check/preload/thread.h"

#include <errno.h>
#include <signal.h>

typedef sighandler_t signal_function(int number, sighandler_t handler);

static struct sigaction on_segv, on_bus;

static struct sigaction *programs_action(int number)
{
    if (number == SIGSEGV)
        return &on_segv;
    return number == SIGBUS ? &on_bus : NULL;
}

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static int (*next)(int, const struct sigaction *, struct sigaction *);
    if (!next)
        find_next(&next, "sigaction");
    return next(number, action, old);
}

static bool is_fault(const siginfo_t *about)
{
    return about->si_code > 0;
}

static void tell_engine(const siginfo_t *about)
{
    if (!is_fault(about) || this_thread.is_crashing)
        return;
    const int programs_errno = errno;
    this_thread.is_crashing = true;
    engine_crash((uintptr_t)about->si_addr, this_thread.driver_depth > 0);
    this_thread.is_crashing = false;
    errno = programs_errno;
}

static void on_handled_crash(int number, siginfo_t *about, void *context)
{
    tell_engine(about);
    const struct sigaction action = *programs_action(number);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, about, context);
    else
        action.sa_handler(number);
}

/* Stands for SIG_DFL. That is not stored, since a child of vfork sets it in its parent's memory. */
static void on_fatal_crash(int number, siginfo_t *about, void *context)
{
    (void)context;
    tell_engine(about);
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* A fault happens again on return, and leaves the core that it would have. */
    if (!is_fault(about))
        raise(number);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction *programs = programs_action(number);
    if (!programs)
        return real_sigaction(number, action, old);
    struct sigaction before;
    if (real_sigaction(number, NULL, &before) != 0)
        return -1;
    if (before.sa_sigaction == on_handled_crash)
        before = *programs;
    else if (before.sa_sigaction == on_fatal_crash)
        before = (struct sigaction){.sa_handler = SIG_DFL};
    if (action) {
        struct sigaction ours = *action;
        ours.sa_flags |= SA_SIGINFO;
        if (action->sa_handler == SIG_DFL) {
            ours.sa_sigaction = on_fatal_crash;
        } else if (action->sa_handler != SIG_IGN) {
            *programs = *action;
            ours.sa_sigaction = on_handled_crash;
        }
        if (real_sigaction(number, &ours, NULL) != 0)
            return -1;
    }
    if (old)
        *old = before;
    return 0;
}

static void take_over(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0)
        sigaction(number, &action, NULL);
}

/* Each flavour of signal has flags of its own, so the C library sets them. */
static sighandler_t set_handler(signal_function *real, int number, sighandler_t handler)
{
    struct sigaction old;
    if (!programs_action(number) || sigaction(number, NULL, &old) != 0)
        return real(number, handler);
    if (real(number, handler) == SIG_ERR)
        return SIG_ERR;
    take_over(number);
    return old.sa_handler;
}

sighandler_t signal(int number, sighandler_t handler)
{
    static signal_function *next;
    if (!next)
        find_next(&next, "signal");
    return set_handler(next, number, handler);
}

/* What signal means under -std=c11. */
sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(sysv_signal, number, handler);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void watch_for_crashes(void)
{
    take_over(SIGSEGV);
    take_over(SIGBUS);
}
