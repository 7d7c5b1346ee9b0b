/* The files to lint, each with its flags. */
#ifndef TOOLS_LINT_JOBS_H
#define TOOLS_LINT_JOBS_H

#include "source/flags/words.h"

#include <jansson.h>

typedef struct job {
    char *path;
    words flags;
} job;

typedef struct jobs {
    job *items;
    size_t count;
} jobs;

/* Each list ends with NULL. */
typedef struct selection {
    char *const *paths;    /* files and folders; with none, all the files of the build */
    char *const *excluded; /* see is_excluded */
    const char *build;     /* has a compile_commands.json, or is NULL */
    char *const *flags;
} selection;

/* A file that is compiled in two ways is two jobs. */
jobs jobs_plan(const selection *wanted);

/* Returns an array of all their findings, in no fixed order. Each job has a process of its own, so
 * one that crashes, or takes more than `seconds`, loses no other's. */
json_t *jobs_run(const jobs *list, unsigned seconds);

void jobs_free(jobs *list);

#endif
