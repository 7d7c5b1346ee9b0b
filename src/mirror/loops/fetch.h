/* Fetching memory before it is read. One core can have only a few lines on their way, so the loops
 * that keep it busy each ask for a share of the next chunk's, a little at each turn. */
#ifndef FY_FETCH_H
#define FY_FETCH_H

#include "mirror/loops/words.h"

/* Starts to fetch them into the second cache. */
FY_INLINE void fy_fetch_bytes(const void *bytes, size_t size)
{
#pragma GCC unroll 32
    for (size_t line = 0; line < size; line += 64)
        __builtin_prefetch((const char *)bytes + line, 0, 2);
}

#define FY_FETCH_SIZE ((size_t)256)

/* Addresses, each of FY_FETCH_SIZE bytes. */
typedef struct fy_fetches {
    const uintptr_t *next;
    size_t count;
} fy_fetches;

#define FY_NO_FETCHES ((fy_fetches){NULL, 0})

/* For each of a loop's `turns`. `*owed` starts as 0. */
FY_INLINE void fy_fetch_in_turn(fy_fetches *fetches, size_t *owed, size_t turns)
{
    for (*owed += fetches->count; *owed >= turns; *owed -= turns)
        fy_fetch_bytes((const void *)*fetches->next++, FY_FETCH_SIZE);
}

enum { FY_MOST_FETCHES = 192, FY_WHOLE_SHARE = 16 };

/* What will soon be read, and how much of that has been given to some loop. */
typedef struct fy_ahead {
    size_t count, taken;
    uintptr_t addresses[FY_MOST_FETCHES];
} fy_ahead;

static inline void fy_expect(fy_ahead *ahead, uintptr_t begin, size_t size)
{
    size_t count = ahead->count;
    for (size_t at = 0; at < size && count < FY_MOST_FETCHES; at += FY_FETCH_SIZE)
        ahead->addresses[count++] = begin + at;
    ahead->count = count;
}

/* A share of what is left. */
static inline fy_fetches fy_take_fetches(fy_ahead *ahead, size_t share)
{
    const fy_fetches fetches = {ahead->addresses + ahead->taken,
                                (ahead->count - ahead->taken) * share / FY_WHOLE_SHARE};
    ahead->taken += fetches.count;
    return fetches;
}

#endif
