#include "mirror/trace/notes.h"

#include "mirror/loops/words.h"

#include <stdlib.h>

enum { SMALLEST_BATCH = 8, LARGEST_BATCH = 1024, DIGIT_BITS = 8, WORTH_RADIX = 48 };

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

ferry_status fy_notes_sort(fy_notes *sorted, const fy_note_list *list, fy_arena *arena)
{
    *sorted = (fy_notes){0};
    size_t count = 0;
    for (const fy_batch *batch = *list; batch; batch = batch->next)
        count += batch->count;
    if (count == 0)
        return FERRY_OK;
    fy_note *items = fy_arena_take(arena, 2 * count, sizeof *items);
    if (!items)
        return FERRY_ERROR_HOST_MEMORY;
    fy_note *end = items + count; /* oldest first, which is often in order already */
    for (const fy_batch *batch = *list; batch; batch = batch->next)
        memcpy(end -= batch->count, batch->items, batch->count * sizeof *items);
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

static void sort_few(char *items, char *spare, size_t count, size_t size)
{
    for (char *next = items + size; next < items + count * size; next += size) {
        char *place = next;
        move_item(spare, next, size);
        for (; place > items && fy_load(place - size) > fy_load(spare); place -= size)
            move_item(place, place - size, size);
        move_item(place, spare, size);
    }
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
    bool in_order = true;
    for (size_t i = 1; i < count; i++) {
        differing |= fy_load(from + i * size) ^ fy_load(from);
        in_order &= fy_load(from + i * size) >= fy_load(from + (i - 1) * size);
    }
    if (in_order)
        return;
    if (count < WORTH_RADIX) {
        sort_few(from, to, count, size);
        return;
    }
    for (size_t shift = fy_lowest(differing); shift <= fy_highest(differing); shift += DIGIT_BITS) {
        sort_by_digit(to, from, count, size, shift);
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * size);
}
