/* Host memory for side tables: taken in pieces by any thread, and freed all at once. Freed chunks
 * are kept for the next arena, since faulting pages in costs more than filling them. */
#ifndef FY_ARENA_H
#define FY_ARENA_H

#include "os/lock.h"

#include <stddef.h>

/* Zero is an empty arena. */
typedef struct fy_arena {
    fy_spinlock lock;
    struct fy_chunk *chunks;
    char *next, *end;
    size_t size; /* of all its chunks */
} fy_arena;

/* Uninitialised, and on a cache line. NULL, with this thread's error set, if memory ran out. */
void *fy_arena_take(fy_arena *arena, size_t count, size_t size);

void fy_arena_free(fy_arena *arena);

/* Gives the kept chunks back to the system. */
void fy_arena_trim(void);

/* One thread's share of an arena, for many small pieces with no lock. */
typedef struct fy_cursor {
    fy_arena *arena;
    char *next;
    size_t left;
    size_t last_share;
} fy_cursor;

void *fy_cursor_take(fy_cursor *cursor, size_t size);

/* Undoes the last take. */
static inline void fy_cursor_give_back(fy_cursor *cursor, void *taken)
{
    cursor->left += (size_t)(cursor->next - (char *)taken);
    cursor->next = taken;
}

#endif
