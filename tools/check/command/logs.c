#include "check/command/logs.h"

#include "check/command/folder.h"
#include "check/command/log.h"
#include "check/rank.h"
#include "common/command.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *log_pattern;
static bool logs_are_json;
static check_log *logs;

/* Ranks that each run the command would overwrite one another's log, unless it has their number. */
static char *path_for(int process, int rank, bool *is_per_process)
{
    char *path = NULL;
    size_t size = 0;
    FILE *text = must(open_memstream(&path, &size));
    *is_per_process = false;
    for (const char *next = log_pattern; *next; next++) {
        if (*next != '%' || *++next == '%') {
            fputc(*next, text);
        } else if (*next == 'p' || *next == 'r') {
            fprintf(text, "%d", *next == 'p' ? process : (rank > 0) * rank);
            *is_per_process = true;
        } else {
            bad_usage("check", "in --log-file, %% must be followed by p, r or %%");
        }
    }
    if (!*is_per_process && own_rank() > 0 && strncmp(log_pattern, "/dev/", 5) != 0)
        fprintf(text, ".%d", own_rank());
    fclose(text);
    return must(path);
}

static check_log *log_for(int process, int rank)
{
    bool is_per_process = false;
    char *path = log_pattern ? path_for(process, rank, &is_per_process) : NULL;
    check_log **link = &logs;
    while (*link && path && strcmp((*link)->path, path) != 0)
        link = &(*link)->next;
    if (*link)
        free(path);
    else
        *link = log_new(path, logs_are_json);
    return *link;
}

void logs_start(const char *pattern, bool as_json)
{
    static char buffer[1 << 16];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    log_pattern = pattern;
    logs_are_json = as_json;
    if (!pattern)
        return;
    bool is_per_process = false;
    char *path = path_for(0, 0, &is_per_process);
    if (is_per_process ? access(dirname(path), W_OK) != 0 : log_for(0, 0)->is_unwritable)
        give_up("cannot write %s: %s", pattern, strerror(errno));
    free(path);
}

uint32_t logs_take(const record *records, size_t count)
{
    return log_take(log_for(records->process, records->rank), records, count);
}

/* NULL if it was, or if a process has already said why not. */
static const char *why_nothing_was_checked(void)
{
    for (const check_log *log = logs; log; log = log->next)
        if (log_gpu_calls(log) || json_array_size(log->problems))
            return NULL;
    if (!counter_value(COUNTER_LOADED))
        return "could not attach: the program must be linked dynamically, for this kind of "
               "machine, and be neither set-user-ID nor built with a sanitizer";
    return "saw no CUDA or OpenCL calls, so nothing was checked; 'ferry info' shows whether there "
           "is a device";
}

int logs_finish(outcome ended)
{
    const char *problem = why_nothing_was_checked();
    if (problem)
        log_problem(log_for(ended.process, own_rank()), problem);
    if (ended.signal) {
        char *note = format_text("the program was ended by signal %d (%s), so leaks were not "
                                 "looked for",
                                 ended.signal, strsignal(ended.signal));
        log_note(log_for(ended.process, own_rank()), note);
        free(note);
    }
    int verdict = EXIT_CLEAN;
    while (logs) {
        check_log *log = logs;
        logs = log->next;
        const int status = log_close(log, ended.status || ended.signal);
        if (verdict != EXIT_FOUND_ERRORS && status != EXIT_CLEAN)
            verdict = status;
    }
    return verdict;
}
