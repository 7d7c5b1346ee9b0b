#include "os/parallel.h"

#include "os/lock.h"
#include "os/pages.h"
#include "os/thread.h"

/* A job offers seats, and a helper's seat is its worker number. The caller withdraws what is left
 * when its own part ends, so it never waits for a helper that has yet to wake. */
static struct pool {
    atomic_bool busy; /* its holder may write the next four */
    void (*work)(void *context, int worker);
    void *context;
    int started;
    fy_thread threads[FY_MAX_THREADS];

    _Alignas(64) atomic_int seats;
    _Alignas(64) atomic_int seated;

    _Alignas(64) atomic_int sleeping;
    atomic_bool stopping;
    fy_mutex lock;
    fy_condition wake;
} pool = {.lock = FY_MUTEX_INIT, .wake = FY_CONDITION_INIT};

static bool wanted(void)
{
    return atomic_load(&pool.seats) > 0 || atomic_load(&pool.stopping);
}

/* Waking a thread costs microseconds, so each wakes two more rather than one waking all. */
static void wake_two(void)
{
    if (atomic_load(&pool.sleeping) == 0 || !wanted())
        return;
    fy_mutex_lock(&pool.lock); /* a helper on its way to sleep holds it */
    fy_mutex_unlock(&pool.lock);
    fy_condition_signal(&pool.wake);
    fy_condition_signal(&pool.wake);
}

/* Stays awake for a moment first: one call runs several jobs in quick succession. */
static void await_job(void)
{
    for (unsigned rounds = 0; rounds < FY_ROUNDS_AWAKE; fy_back_off(&rounds))
        if (wanted())
            return;
    fy_mutex_lock(&pool.lock);
    atomic_fetch_add(&pool.sleeping, 1);
    while (!wanted())
        fy_condition_wait(&pool.wake, &pool.lock);
    atomic_fetch_sub(&pool.sleeping, 1);
    fy_mutex_unlock(&pool.lock);
}

static int take_seat(void)
{
    int seat = atomic_load(&pool.seats);
    while (seat > 0 && !atomic_compare_exchange_weak(&pool.seats, &seat, seat - 1)) {
    }
    return seat;
}

static void help(void)
{
    for (await_job(); !atomic_load(&pool.stopping); await_job()) {
        atomic_fetch_add(&pool.seated, 1);
        const int seat = take_seat();
        if (seat > 0) {
            wake_two();
            pool.work(pool.context, seat);
        }
        atomic_fetch_sub(&pool.seated, 1);
    }
    wake_two();
}

static void forget_helpers(void)
{
    pool = (struct pool){.lock = FY_MUTEX_INIT, .wake = FY_CONDITION_INIT};
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    fy_in_forked_child(forget_helpers);
}

/* Helpers must not outlive the library's code. The pool stays busy, so later jobs run alone. */
__attribute__((destructor)) static void stop_helpers(void)
{
    if (!FY_THREADS_NEED_STOPPING || atomic_exchange(&pool.busy, true))
        return;
    atomic_store(&pool.stopping, true);
    wake_two();
    for (int i = 0; i < pool.started; i++)
        fy_thread_join(&pool.threads[i]);
}

bool fy_parallel_start(int threads, void (*work)(void *context, int worker), void *context)
{
    if (threads <= 1 || atomic_exchange(&pool.busy, true))
        return false;
    pool.work = work;
    pool.context = context;
    atomic_store(&pool.seats, threads - 1);
    wake_two();
    while (pool.started < threads - 1 && fy_thread_start(&pool.threads[pool.started], help))
        pool.started++;
    return true;
}

void fy_parallel_finish(void)
{
    atomic_store(&pool.seats, 0);
    for (unsigned rounds = 0; atomic_load(&pool.seated) > 0;)
        fy_back_off(&rounds);
    atomic_store(&pool.busy, false);
}

void fy_parallel(int threads, void (*work)(void *context, int worker), void *context)
{
    const bool started = fy_parallel_start(threads, work, context);
    work(context, 0);
    if (started)
        fy_parallel_finish();
}

typedef struct loop {
    void (*work)(void *context, size_t begin, size_t end);
    void *context;
    size_t count, grain;
    _Atomic size_t next;
} loop;

static void run_slices(void *context, int worker)
{
    (void)worker;
    loop *slices = context;
    size_t begin = 0;
    while ((begin = atomic_fetch_add(&slices->next, slices->grain)) < slices->count)
        slices->work(slices->context, begin, fy_min(begin + slices->grain, slices->count));
}

void fy_parallel_for(int threads, size_t count, size_t grain,
                     void (*work)(void *context, size_t begin, size_t end), void *context)
{
    loop slices = {work, context, count, grain, 0};
    fy_parallel((int)fy_min((size_t)threads, count / grain), run_slices, &slices);
}
