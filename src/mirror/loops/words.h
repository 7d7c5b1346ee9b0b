/* Words, cells and bitmaps: the units that every phase works in. */
#ifndef FY_WORDS_H
#define FY_WORDS_H

#include "os/pages.h"

#include <assert.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "ferry needs a little-endian host"
#endif

#define FY_WORD sizeof(uintptr_t)

/* A cell is as many words as one uint64_t has bits for. */
enum { FY_CELL_WORDS = 64 };
#define FY_CELL_SPAN (FY_CELL_WORDS * FY_WORD)

/* A mask has a byte for each word, and in it a bit for each of the word's bytes. */
#define FY_WHOLE ((uint8_t)((1U << FY_WORD) - 1))

#define FY_INLINE static inline __attribute__((always_inline))
#define FY_RARELY(condition) __builtin_expect(!!(condition), 0)

/* 2^64 over the golden ratio: its multiples spread evenly. */
#define FY_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

static inline size_t fy_ones(uint64_t bits)
{
    return (size_t)__builtin_popcountll(bits);
}

static inline size_t fy_lowest(uint64_t bits)
{
    return (size_t)__builtin_ctzll(bits);
}

static inline size_t fy_highest(uint64_t bits)
{
    return 63 - (size_t)__builtin_clzll(bits);
}

/* The lowest `count` bits, up to 64. */
static inline uint64_t fy_low_bits(size_t count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline size_t fy_units(size_t size, size_t unit)
{
    return (size + unit - 1) / unit;
}

/* These two take any alignment. */
static inline uintptr_t fy_load(const void *from)
{
    uintptr_t word = 0;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline void fy_store(void *to, uintptr_t word)
{
    memcpy(to, &word, sizeof word);
}

/* The bits of the bytes that one byte of a mask names. */
static inline uint64_t fy_spread_all(uint8_t mask)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const uint64_t picked = mask * ones & UINT64_C(0x8040201008040201);
    return ((picked + 0x7f * ones) >> 7 & ones) * 0xff;
}

static inline uintptr_t fy_spread(uint8_t mask)
{
    return (uintptr_t)fy_spread_all(mask);
}

/* The other way: a mask of the bytes that are not zero. */
static inline uint8_t fy_nonzero_bytes(uint64_t bytes)
{
    const uint64_t low = UINT64_C(0x7f7f7f7f7f7f7f7f);
    const uint64_t tops = (((bytes & low) + low) | bytes) & ~low;
    return (uint8_t)((tops >> 7) * UINT64_C(0x0102040810204080) >> 56);
}

/* ---- Bitmaps --------------------------------------------------------------------------------- */

static inline bool fy_bit(const uint64_t *bitmap, size_t index)
{
    return bitmap[index / 64] >> index % 64 & 1;
}

/* Any thread may call it. A locked instruction costs some twenty cycles, so it looks first. */
static inline void fy_or_shared(uint64_t *to, uint64_t bits)
{
    if (bits & ~__atomic_load_n(to, __ATOMIC_RELAXED))
        __atomic_fetch_or(to, bits, __ATOMIC_RELAXED);
}

static inline void fy_set_bit_shared(uint64_t *bitmap, size_t index)
{
    fy_or_shared(&bitmap[index / 64], UINT64_C(1) << index % 64);
}

/* Those of bits [begin, end) that lie in the bitmap's word `index`, which the range reaches. */
static inline uint64_t fy_bits_within(size_t index, size_t begin, size_t end)
{
    return fy_low_bits(end - index * 64) & ~fy_low_bits(fy_max(begin, index * 64) - index * 64);
}

static inline bool fy_any_bit(const uint64_t *bitmap, size_t begin, size_t end)
{
    for (size_t at = begin / 64; at * 64 < end; at++)
        if (bitmap[at] & fy_bits_within(at, begin, end))
            return true;
    return false;
}

/* `count` bits, up to 64, from `first` on. The bitmap has a spare word at its end. */
static inline uint64_t fy_bits_at(const uint64_t *bitmap, size_t first, size_t count)
{
    const uint64_t *word = bitmap + first / 64;
    return (word[0] >> first % 64 | word[1] << 1 << (63 - first % 64)) & fy_low_bits(count);
}

/* Runs the next statement with `index` at each set bit of `bits`, plus `base`. */
#define FY_EACH_BIT(index, base, bits)                                                        \
    for (uint64_t left_##index = (bits); left_##index; left_##index &= left_##index - 1)      \
        for (size_t index = (base) + fy_lowest(left_##index), once_##index = 1; once_##index; \
             once_##index = 0)

/* ---- Masks ----------------------------------------------------------------------------------- */

static inline bool fy_mask_has(const uint8_t *mask, size_t byte)
{
    return mask[byte / FY_WORD] >> byte % FY_WORD & 1;
}

/* Sets or clears bytes [begin, end). */
static inline void fy_mask_range(uint8_t *mask, size_t begin, size_t end, bool set)
{
    if (begin >= end)
        return;
    const size_t first = begin / FY_WORD;
    const size_t last = (end - 1) / FY_WORD;
    unsigned head = (unsigned)FY_WHOLE << begin % FY_WORD & FY_WHOLE;
    unsigned tail = FY_WHOLE >> (FY_WORD - 1 - (end - 1) % FY_WORD);
    if (first == last)
        head = tail = head & tail;
    else
        memset(mask + first + 1, set ? FY_WHOLE : 0, last - first - 1);
    mask[first] = (uint8_t)(set ? mask[first] | head : mask[first] & ~head);
    mask[last] = (uint8_t)(set ? mask[last] | tail : mask[last] & ~tail);
}

#endif
