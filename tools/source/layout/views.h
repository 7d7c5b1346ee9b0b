/* Decides what the command's files and targets mean: which file is read as what, and for what. */
#ifndef TOOLS_LAYOUT_VIEWS_H
#define TOOLS_LAYOUT_VIEWS_H

#include "source/compare.h"

enum { MOST_TARGETS = 15, MOST_VIEWS = MOST_TARGETS + 1 };

typedef struct request {
    const char *files[2]; /* the second may be NULL */
    const char *host;     /* NULL for this machine */
    const char *targets[MOST_TARGETS];
    size_t target_count;
    char **flags[2]; /* for each file */
    language languages[2];
} request;

/* One file as one compiler sees it. */
typedef struct view {
    source from;
    char *label;
    model *model;
} view;

/* At least two. Each of the others is compared with the first. They have no models yet. */
size_t choose_views(const request *asked, view views[MOST_VIEWS]);

/* One record in each view that has it, and how it differs from the first. */
typedef struct column {
    definition is;
    const view *view;
    difference from_first;
} column;

#endif
