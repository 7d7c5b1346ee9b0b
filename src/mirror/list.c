#include "mirror/list.h"

#include "os/pages.h"
#include "os/parallel.h"

#include <string.h>

enum { FIRST_BATCH = 16, LARGEST_BATCH = 1024 };

void *fy_list_append(fy_list *list, fy_batch **own, fy_cursor *memory, size_t item_size)
{
    fy_batch *batch = *own;
    if (!batch || batch->count == batch->capacity) {
        const size_t capacity = batch ? fy_min(2 * batch->capacity, LARGEST_BATCH) : FIRST_BATCH;
        batch = fy_cursor_take(memory, sizeof *batch + capacity * item_size);
        if (!batch)
            return NULL;
        batch->count = 0;
        batch->capacity = capacity;
        batch->next = atomic_exchange(&list->batches, batch);
        *own = batch;
    }
    return batch->items + batch->count++ * item_size;
}

static size_t count_items(const fy_list *list)
{
    size_t count = 0;
    for (const fy_batch *batch = list->batches; batch; batch = batch->next)
        count += batch->count;
    return count;
}

typedef struct each {
    fy_batch *_Atomic next;
    void (*work)(void *context, fy_batch *batch);
    void *context;
} each;

static void work_on_batches(void *context, int worker)
{
    (void)worker;
    each *job = context;
    for (fy_batch *batch = job->next; batch;)
        if (atomic_compare_exchange_weak(&job->next, &batch, batch->next)) {
            job->work(job->context, batch);
            batch = job->next;
        }
}

void fy_list_each(const fy_list *list, int threads, void (*work)(void *context, fy_batch *batch),
                  void *context)
{
    each job = {list->batches, work, context};
    const size_t worth = count_items(list) / (4 * (size_t)LARGEST_BATCH);
    fy_parallel((int)fy_min((size_t)threads, worth), work_on_batches, &job);
}

void *fy_list_gather(const fy_list *list, size_t item_size, fy_arena *arena, size_t *count)
{
    *count = count_items(list);
    char *items = fy_arena_take(arena, *count, 2 * item_size);
    char *next = items;
    for (const fy_batch *batch = list->batches; batch && items; batch = batch->next) {
        memcpy(next, batch->items, batch->count * item_size);
        next += batch->count * item_size;
    }
    return items;
}

static void copy_item(uintptr_t *to, const uintptr_t *from, size_t words)
{
    for (size_t i = 0; i < words; i++)
        to[i] = from[i];
}

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(uintptr_t *to, const uintptr_t *from, size_t count, size_t words,
                          int shift)
{
    size_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i * words] >> shift) % DIGITS]++;
    for (size_t digit = 0, place = 0; digit < DIGITS; digit++) {
        place += places[digit];
        places[digit] = place - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        copy_item(to + places[(from[i * words] >> shift) % DIGITS]++ * words, from + i * words,
                  words);
}

/* A radix sort that skips the bits all addresses share, which is most of them. */
void fy_sort_by_address(void *items, void *spare, size_t count, size_t item_size)
{
    const size_t words = item_size / sizeof(uintptr_t);
    uintptr_t *from = items;
    uintptr_t *to = spare;
    uintptr_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= from[i * words] ^ from[0];
    while (differing) {
        const int shift = __builtin_ctzll(differing);
        differing &= ~((uintptr_t)(DIGITS - 1) << shift);
        sort_by_digit(to, from, count, words, shift);
        uintptr_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * item_size);
}
