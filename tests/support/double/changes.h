/* What ferry's own kernels do, for the doubles, which compile nothing. */
#ifndef DOUBLE_CHANGES_H
#define DOUBLE_CHANGES_H

#include "backend/backend.h"

#include <string.h>

/* A launch of ferry_find_changes, or with no `image`, of ferry_accept_changes. */
typedef struct changes_launch {
    const char *image;
    char *twin;
    size_t size; /* of each; when accepting, all that is allocated from `twin` on */
    uint64_t *count;
    fy_change *records;
    size_t capacity; /* when accepting, the count */
} changes_launch;

/* It adds to the count, as the kernels do, and takes the groups backwards, as they may. */
static inline void emulate_find(const changes_launch *launch)
{
    for (size_t end = launch->size, first = 0; end > 0; end = first) {
        first = (end - 1) / FY_CHANGES_GROUP * FY_CHANGES_GROUP;
        for (size_t offset = first; offset < end; offset += sizeof(uint64_t)) {
            fy_change word = {.offset = offset};
            memcpy(&word.was, launch->twin + offset, sizeof word.was);
            memcpy(&word.now, launch->image + offset, sizeof word.now);
            if (word.was != word.now && ++*launch->count <= launch->capacity)
                launch->records[*launch->count - 1] = word;
        }
    }
}

/* False if the kernel faults. */
static inline bool emulate_changes(const changes_launch *launch)
{
    if (launch->image) {
        emulate_find(launch);
        return true;
    }
    for (size_t i = 0; i < launch->capacity; i++) {
        const fy_change *word = &launch->records[i];
        if (word->offset % sizeof word->now != 0 || word->offset >= launch->size)
            return false;
        memcpy(launch->twin + word->offset, &word->now, sizeof word->now);
    }
    return true;
}

#endif
