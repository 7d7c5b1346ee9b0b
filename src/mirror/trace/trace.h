/* The first phase: runs descriptions from the roots, and leaves marks. */
#ifndef FY_TRACE_H
#define FY_TRACE_H

#include "mirror/trace/marks.h"
#include "mirror/trace/watcher.h"

typedef struct fy_roots {
    ferry_site site;
    const void *address;
    int64_t count;
    void *context;
    const void *adapter;
} fy_roots;

/* Marks all but what constant blocks lead to, which it leaves in the FY_CONSTANTS list. */
ferry_status fy_trace(fy_marks *marks, const fy_roots *roots, fy_trace_options options);

/* Marks what those lead to, with a paint of the caller's choice. */
ferry_status fy_trace_constants(fy_marks *marks, const fy_roots *roots, fy_notes constants,
                                fy_paint paint, fy_trace_options options);

/* Both, for the watcher's sake alone. */
ferry_status fy_watch(const fy_roots *roots, int threads, fy_watcher watcher);

#endif
