#include "common/command.h"
#include "source/lint/inspect.h"
#include "source/lint/jobs.h"
#include "source/parse_errors.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process that parses a large C++ file holds some hundred megabytes. */
enum { MOST_WORKERS = 16 };

/* clang and the rules recurse for each arm of an `else if`. Only the pages used cost anything. */
static const size_t stack_size = (size_t)512 << 20;

typedef struct worker {
    const job *task; /* NULL while it is idle */
    pid_t process;
    int report; /* a file in memory, where it leaves its findings */
} worker;

static void *inspect_and_report(void *data)
{
    const worker *self = data;
    json_t *findings = must(json_array());
    lint_inspect(&(source){.path = self->task->path, .flags = self->task->flags.items}, findings);
    const int failure = json_dumpfd(findings, self->report, JSON_COMPACT);
    json_decref(findings);
    exit(failure ? EXIT_COULD_NOT : EXIT_CLEAN);
}

static _Noreturn void work(worker *self, unsigned seconds)
{
    /* Otherwise libclang parses on a thread with a small stack, and hides a crash. */
    setenv("LIBCLANG_NOTHREADS", "1", true);
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
    signal(SIGALRM, SIG_DFL);
    alarm(seconds);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    const int failure = pthread_create(&thread, &attributes, inspect_and_report, self);
    if (!failure)
        pthread_join(thread, NULL);
    give_up("cannot start a thread: %s", strerror(failure));
}

static void start(worker *idle, const job *task, unsigned seconds)
{
    fflush(NULL);
    *idle = (worker){.task = task, .report = memfd_create("findings", 0)};
    if (idle->report < 0 || (idle->process = fork()) < 0)
        give_up("cannot start a process: %s", strerror(errno));
    if (!idle->process)
        work(idle, seconds);
}

static json_t *failure_of(const job *task, int status, unsigned seconds)
{
    const location where = {.file = task->path};
    if (!WIFSIGNALED(status))
        return finding_new(SEVERITY_ERROR, PARSE_ERROR, where, "reading it failed with status %d",
                           WEXITSTATUS(status));
    if (WTERMSIG(status) != SIGALRM)
        return finding_new(SEVERITY_ERROR, PARSE_ERROR, where, "reading it crashed: %s",
                           strsignal(WTERMSIG(status)));
    json_t *finding =
        finding_new(SEVERITY_ERROR, PARSE_ERROR, where, "it was not read within %u s", seconds);
    finding_note(finding, NOWHERE, "allow more with --timeout, or leave it out with --exclude");
    return finding;
}

static void collect(worker *ended, int status, unsigned seconds, json_t *findings)
{
    FILE *report = must(fdopen(ended->report, "r"));
    rewind(report);
    json_t *reported = status == 0 ? json_loadf(report, 0, NULL) : NULL;
    if (reported)
        json_array_extend(findings, reported);
    else
        json_array_append_new(findings, failure_of(ended->task, status, seconds));
    json_decref(reported);
    fclose(report);
    ended->task = NULL;
}

static size_t worker_count(void)
{
    cpu_set_t allowed;
    const size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    return cores < MOST_WORKERS ? cores : MOST_WORKERS;
}

static void show_progress(size_t done, size_t count)
{
    if (count < 2 || !isatty(STDERR_FILENO))
        return;
    const int width = fprintf(stderr, "\rferry lint: %zu of %zu", done, count);
    if (done == count)
        fprintf(stderr, "\r%*s\r", width, "");
}

json_t *jobs_run(const jobs *list, unsigned seconds)
{
    json_t *findings = must(json_array());
    worker workers[MOST_WORKERS] = {0};
    const size_t count = worker_count();
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be nothing to wait for */
    for (size_t begun = 0, done = 0; done < list->count;) {
        show_progress(done, list->count);
        for (size_t i = 0; i < count && begun < list->count; i++)
            if (!workers[i].task)
                start(&workers[i], &list->items[begun++], seconds);
        int status = 0;
        const pid_t ended = wait(&status);
        if (ended < 0 && errno != EINTR)
            give_up("cannot wait for a process: %s", strerror(errno));
        for (size_t i = 0; i < count; i++)
            if (workers[i].task && workers[i].process == ended) {
                collect(&workers[i], status, seconds, findings);
                done++;
            }
    }
    show_progress(list->count, list->count);
    return findings;
}
