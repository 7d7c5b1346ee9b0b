#include "common/command.h"
#include "source/lint/inspect.h"
#include "source/lint/jobs.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* A thread that parses a large C++ file holds some hundred megabytes. */
enum { MOST_THREADS = 16 };

typedef struct queue {
    const jobs *list;
    bool shows_progress;
    pthread_mutex_t lock; /* for all that follows */
    size_t begun, done;
    json_t *findings;
} queue;

static const job *begin_job(queue *work)
{
    pthread_mutex_lock(&work->lock);
    const job *next = work->begun < work->list->count ? &work->list->items[work->begun++] : NULL;
    pthread_mutex_unlock(&work->lock);
    return next;
}

static void show_progress(const queue *work)
{
    if (!work->shows_progress)
        return;
    const int width = fprintf(stderr, "\rferry lint: %zu of %zu", work->done, work->list->count);
    if (work->done == work->list->count)
        fprintf(stderr, "\r%*s\r", width, "");
}

static void end_job(queue *work, json_t *findings)
{
    pthread_mutex_lock(&work->lock);
    json_array_extend(work->findings, findings);
    json_decref(findings);
    work->done++;
    show_progress(work);
    pthread_mutex_unlock(&work->lock);
}

static void *take_jobs(void *work)
{
    for (const job *next; (next = begin_job(work));) {
        json_t *findings = must(json_array());
        lint_inspect(&(source){.path = next->path, .flags = next->flags.items}, findings);
        end_job(work, findings);
    }
    return NULL;
}

static size_t thread_count(size_t job_count)
{
    cpu_set_t allowed;
    const size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    const size_t useful = cores < job_count ? cores : job_count;
    return useful < MOST_THREADS ? useful : MOST_THREADS;
}

json_t *jobs_run(const jobs *list)
{
    queue work = {.list = list,
                  .shows_progress = list->count > 1 && isatty(STDERR_FILENO),
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .findings = must(json_array())};
    show_progress(&work);
    pthread_t others[MOST_THREADS];
    const size_t wanted = thread_count(list->count);
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&others[started], NULL, take_jobs, &work) == 0)
        started++;
    take_jobs(&work);
    while (started)
        pthread_join(others[--started], NULL);
    return work.findings;
}
