/* Running the descriptions from a root, and marking all that they reach. */
#ifndef FY_WALK_H
#define FY_WALK_H

#include "mirror/marks.h"

typedef struct fy_roots {
    ferry_site site;
    const void *address;
    int64_t count;
    void *context;
} fy_roots;

/* One line of a description, as it ran for one object. */
typedef struct fy_line {
    const ferry_site *site;
    uintptr_t slot;   /* 0 for a root or an include */
    uintptr_t target; /* 0 if there is none to follow */
    int64_t count;
} fy_line;

typedef enum fy_verdict { FY_FOLLOW, FY_SKIP, FY_STOP } fy_verdict;

/* Sees every line before it takes effect, which makes a walk slow and serial. FY_STOP ends the walk
 * at once, from inside the description. */
typedef struct fy_observer {
    fy_verdict (*see)(void *context, const fy_line *line);
    void *context;
} fy_observer;

/* `observer` may be NULL. */
ferry_status fy_walk(fy_marks *marks, const fy_roots *roots, int threads,
                     const fy_observer *observer);

/* Walks only for the observer's sake. */
void fy_walk_again(const fy_roots *roots, const fy_observer *observer);

#endif
