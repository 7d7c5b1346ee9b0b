#include "mirror/trace/notes.h"

#include "mirror/loops/words.h"

#include <stdlib.h>

enum { SMALLEST_BATCH = 8, LARGEST_BATCH = 1024, DIGIT_BITS = 8, FREE_MOVES = 1024 };

struct fy_batch {
    fy_batch *next;
    size_t count, capacity;
    fy_note items[];
};

bool fy_note_add(fy_note_list *list, fy_batch **own, fy_cursor *cursor, fy_note note)
{
    fy_batch *batch = *own;
    if (!batch || batch->count == batch->capacity) {
        const size_t capacity = batch ? fy_min(2 * batch->capacity, LARGEST_BATCH) : SMALLEST_BATCH;
        if (!(batch = fy_cursor_take(cursor, sizeof *batch + capacity * sizeof note)))
            return false;
        batch->count = 0;
        batch->capacity = capacity;
        batch->next = atomic_exchange(list, batch);
        *own = batch;
    }
    batch->items[batch->count++] = note;
    return true;
}

typedef struct listed_batch {
    uintptr_t first;
    const fy_batch *batch;
} listed_batch;

/* Each thread's batches are often in order, and cover addresses of their own. */
ferry_status fy_notes_sort(fy_notes *sorted, const fy_note_list *list, fy_arena *arena)
{
    *sorted = (fy_notes){0};
    size_t count = 0;
    size_t batch_count = 0;
    for (const fy_batch *batch = *list; batch; batch = batch->next, batch_count++)
        count += batch->count;
    if (count == 0)
        return FERRY_OK;
    fy_note *items = fy_arena_take(arena, 2 * count, sizeof *items);
    listed_batch *batches = items ? fy_arena_take(arena, 2 * batch_count, sizeof *batches) : NULL;
    if (!batches)
        return FERRY_ERROR_HOST_MEMORY;
    listed_batch *oldest = batches + batch_count;
    for (const fy_batch *batch = *list; batch; batch = batch->next)
        *--oldest = (listed_batch){batch->items[0].address, batch};
    fy_sort(batches, batches + batch_count, batch_count, sizeof *batches);

    fy_note *next = items;
    for (size_t i = 0; i < batch_count; next += batches[i++].batch->count)
        memcpy(next, batches[i].batch->items, batches[i].batch->count * sizeof *items);
    fy_sort(items, items + count, count, sizeof *items);
    *sorted = (fy_notes){items, count};
    return FERRY_OK;
}

static int by_value(const void *left, const void *right)
{
    const fy_note *a = left;
    const fy_note *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return ((uintptr_t)a->site > (uintptr_t)b->site) - ((uintptr_t)a->site < (uintptr_t)b->site);
}

void fy_notes_unique(fy_notes *sorted)
{
    fy_note *items = sorted->items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < sorted->count; first = end) {
        while (end < sorted->count && items[end].address == items[first].address)
            end++;
        if (end - first > 1)
            qsort(items + first, end - first, sizeof *items, by_value);
        for (size_t i = first; i < end; i++)
            if (i == first || by_value(&items[i], &items[kept - 1]) != 0)
                items[kept++] = items[i];
    }
    sorted->count = kept;
}

static inline void move_item(char *to, const char *from, size_t size)
{
    for (size_t at = 0; at < size; at += FY_WORD)
        fy_store(to + at, fy_load(from + at));
}

/* An insertion sort that gives up if the items are many, and far from in order. */
static bool sort_nearly_sorted(char *items, char *spare, size_t count, size_t size)
{
    size_t budget = FREE_MOVES;
    for (char *next = items + size; next < items + count * size; next += size, budget++) {
        char *place = next;
        if (fy_load(place - size) <= fy_load(place))
            continue;
        move_item(spare, next, size);
        for (; budget && place > items && fy_load(place - size) > fy_load(spare);
             place -= size, budget--)
            move_item(place, place - size, size);
        move_item(place, spare, size);
        if (!budget)
            return false;
    }
    return true;
}

static void sort_by_digit(char *to, const char *from, size_t count, size_t size, size_t shift)
{
    enum { DIGITS = 1 << DIGIT_BITS };
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(fy_load(from + i * size) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++, from += size)
        move_item(to + places[(fy_load(from) >> shift) % DIGITS]++ * size, from, size);
}

/* A radix sort, on only the bits in which the keys differ. qsort takes five times as long. */
void fy_sort(void *items, void *spare, size_t count, size_t size)
{
    assert(size % FY_WORD == 0);
    char *from = items;
    char *to = spare;
    uintptr_t differing = 0;
    if (count < 2 || sort_nearly_sorted(from, to, count, size))
        return;
    for (size_t i = 1; i < count; i++)
        differing |= fy_load(from + i * size) ^ fy_load(from);
    for (size_t shift = fy_lowest(differing); shift <= fy_highest(differing); shift += DIGIT_BITS) {
        sort_by_digit(to, from, count, size, shift);
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * size);
}
