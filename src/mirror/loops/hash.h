/* The hash of one word at one place. It can be undone, so a checksum that is off by one word tells
 * what that word was. Each step is a 32 by 32 bit product, which vector units have. */
#ifndef FY_HASH_H
#define FY_HASH_H

#include "mirror/loops/words.h"

/* Even, so that adding a product leaves the low half an odd multiple of itself. */
#define FY_HASH_FIRST UINT32_C(0xd2511f52)
#define FY_HASH_SECOND UINT32_C(0xcd9e8d56)
#define FY_HASH_THIRD UINT32_C(0x85ebca6a)

static inline uint64_t fy_swap_halves(uint64_t x)
{
    return x << 32 | x >> 32;
}

static inline uint64_t fy_low_times(uint64_t x, uint32_t factor)
{
    return (x & UINT32_MAX) * factor;
}

static inline uint64_t fy_hash(uint64_t value, size_t index)
{
    uint64_t x = value ^ index * FY_GOLDEN;
    x = fy_swap_halves(x + fy_low_times(x, FY_HASH_FIRST));
    x = fy_swap_halves(x ^ fy_low_times(x, FY_HASH_SECOND));
    return x + fy_low_times(x, FY_HASH_THIRD);
}

/* Links need no undoing, and NULL counts for nothing. The product of its low half and a number that
 * depends on its place, in no regular way, sets apart the ways that links can be shuffled. */
static inline uint64_t fy_hash_link(uint64_t link, size_t index)
{
    const uint64_t key = (index + 1) * FY_GOLDEN;
    return fy_swap_halves(link) +
           fy_low_times(link, (uint32_t)((key & UINT32_MAX) * (key >> 32) >> 16));
}

/* With an even factor each bit of the low half depends only on those below it, so each round of
 * guessing settles one more. */
static inline uint64_t fy_undo_step(uint64_t result, uint32_t factor, bool added)
{
    uint64_t x = result;
    for (int round = 0; round <= 32; round++)
        x = added ? result - fy_low_times(x, factor) : result ^ fy_low_times(x, factor);
    return x;
}

static inline uint64_t fy_unhash(uint64_t hash, size_t index)
{
    uint64_t x = fy_undo_step(hash, FY_HASH_THIRD, true);
    x = fy_undo_step(fy_swap_halves(x), FY_HASH_SECOND, false);
    return fy_undo_step(fy_swap_halves(x), FY_HASH_FIRST, true) ^ index * FY_GOLDEN;
}

#endif
