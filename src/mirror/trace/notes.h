/* Lists of what is too rare or too large for marks. Any thread adds to them. */
#ifndef FY_NOTES_H
#define FY_NOTES_H

#include "memory/arena.h"

#include <ferry.h>

typedef struct fy_note {
    uintptr_t address;
    uintptr_t value; /* a size, a count or a slot's contents, as its list says */
    const ferry_site *site;
} fy_note;

/* Zero is an empty list. Each thread fills a batch of its own. */
typedef struct fy_batch fy_batch;
typedef fy_batch *_Atomic fy_note_list;

/* `*own` is this thread's batch, and starts as NULL. False if memory ran out. */
bool fy_note_add(fy_note_list *list, fy_batch **own, fy_cursor *cursor, fy_note note);

typedef struct fy_notes {
    fy_note *items;
    size_t count;
} fy_notes;

/* All of a list, by address. */
ferry_status fy_notes_sort(fy_notes *sorted, const fy_note_list *list, fy_arena *arena);

/* Drops repeats, and orders the notes of one address by their values. */
void fy_notes_unique(fy_notes *sorted);

/* The order that those two leave. */
static inline bool fy_note_is_before(const fy_note *a, const fy_note *b)
{
    if (a->address != b->address)
        return a->address < b->address;
    return a->value != b->value ? a->value < b->value : (uintptr_t)a->site < (uintptr_t)b->site;
}

/* Sorts items that each begin with a uintptr_t, by that. `spare` has room for as many. */
void fy_sort(void *items, void *spare, size_t count, size_t size);

/* How many of such sorted items have a key of at most `key`. */
static inline size_t fy_count_up_to(const void *items, size_t count, size_t size, uintptr_t key)
{
    size_t low = 0;
    while (count > 0) {
        uintptr_t middle = 0;
        memcpy(&middle, (const char *)items + (low + count / 2) * size, sizeof middle);
        low += middle <= key ? count / 2 + 1 : 0;
        count = middle <= key ? (count - 1) / 2 : count / 2;
    }
    return low;
}

#endif
