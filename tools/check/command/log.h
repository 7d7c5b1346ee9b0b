/* One log: what some processes have said, and its closing summary. */
#ifndef CHECK_LOG_H
#define CHECK_LOG_H

#include "check/protocol.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct check_log {
    struct check_log *next;
    char *path; /* NULL for standard error */
    bool as_json, lacks_lines, is_unwritable;
    json_t *findings, *problems, *notes; /* arrays */
    json_t *by_identity, *suppressed;    /* objects, whose keys are the identities of findings */
    json_t *call_counters;               /* an array of indices */
    json_t *unchecked;                   /* an object: the index of a counter for each text */
} check_log;

/* Empties the file, or sets is_unwritable and errno. Takes the path. */
check_log *log_new(char *path, bool as_json);

/* Returns the counter to answer with. */
uint32_t log_take(check_log *log, const record *records, size_t count);

/* Why the program was not checked in full. */
void log_problem(check_log *log, const char *text);
void log_note(check_log *log, const char *text);

uint64_t log_gpu_calls(const check_log *log);

/* Writes the summary and frees the log. Returns the exit status that it calls for. */
int log_close(check_log *log, bool program_failed);

#endif
