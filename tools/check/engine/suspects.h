/* Words that a kernel must not follow as pointers, if that is what they are. */
#ifndef CHECK_ENGINE_SUSPECTS_H
#define CHECK_ENGINE_SUSPECTS_H

#include "blocks.h"

/* Larger structs tend to have arrays that are only partly set, and so hold stale pointers. */
enum { SMALL_STRUCT = 64 };

typedef enum fy_sort {
    SORT_HOST,
    SORT_CONTAINER, /* a host pointer in a std::vector or a std::string */
    SORT_HANDLE,    /* a memory object's, which is no address on the device */
    SORT_FREED      /* into a block that has been freed */
} fy_sort;

/* How sure it is that a word is a pointer, and not a number or stale padding. */
typedef enum fy_odds {
    ODDS_NONE,
    ODDS_FAINT, /* worth mentioning only if the kernel faults */
    ODDS_LIKELY,
    ODDS_SURE /* the words beside it agree */
} fy_odds;

typedef struct fy_suspect {
    fy_sort sort;
    fy_odds odds;
    uintptr_t value;
    host_block target;
    size_t offset;           /* in the block or the argument that holds it */
    const char *uploaded_by; /* NULL in an argument */
    stack_id uploaded_at;
} fy_suspect;

/* Weighs the word at `at` of some bytes, which points into no live block. */
fy_suspect fy_suspect_in(const void *bytes, size_t size, size_t at);

#endif
