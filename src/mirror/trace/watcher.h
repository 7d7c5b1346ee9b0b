/* Seeing each line of the descriptions as it runs. */
#ifndef FY_WATCHER_H
#define FY_WATCHER_H

#include <ferry.h>

/* A block's kind: FERRY_SITE_CONSTANT, _INPUT or _RESULT, or else this. */
#define FY_NO_BLOCK FERRY_SITE_ONE

/* One line of a description, as it runs. */
typedef struct fy_line {
    const ferry_site *site;
    ferry_site_kind block;
    uintptr_t slot;   /* or 0 */
    uintptr_t target; /* or what is included, or the member that is named */
    int64_t count;
    uintptr_t object;              /* whose description this is; 0 for the root's line */
    const ferry_site *object_site; /* the line that led to it */
    size_t lines_before;           /* in this run of the description */
} fy_line;

typedef enum fy_verdict {
    FY_FOLLOW,
    FY_ONLY_FOLLOW, /* and mark no slot, for a watcher that has no use for the marks */
    FY_SKIP,        /* this line */
    FY_END_BODY,    /* the rest of this object's lines too, which may read what this one leads to */
    FY_STOP         /* the whole trace, which then fails with no message */
} fy_verdict;

typedef struct fy_watcher {
    /* Sees each line before it is followed, and may change its target and count. */
    fy_verdict (*see)(void *context, fy_line *line);
    void *context;

    /* Or NULL. With this, the lines that inline code takes are not seen. Instead every step comes
     * here before it is visited. It moves those to visit to the front, and returns how many. */
    size_t (*sift)(void *context, ferry_step *steps, size_t count);

    /* With `sift`: whether the lines of these objects must be seen after all. It is not asked about
     * a step that is still FERRY_ONE_SMALL_. */
    bool (*doubts)(void *context, uintptr_t objects, size_t size);
} fy_watcher;

typedef struct fy_trace_options {
    int threads;
    const fy_watcher *watcher; /* or NULL */
} fy_trace_options;

#endif
