/* Seeded random numbers (SplitMix64), the same on every platform. */
#ifndef TESTS_DICE_H
#define TESTS_DICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct dice {
    uint64_t state;
} dice;

static inline uint64_t dice_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline uint64_t dice_roll(dice *rolls)
{
    return dice_mix(rolls->state += 0x9e3779b97f4a7c15U);
}

static inline size_t dice_below(dice *rolls, size_t limit)
{
    return limit ? (size_t)(dice_roll(rolls) % limit) : 0;
}

static inline bool dice_one_in(dice *rolls, size_t chances)
{
    return dice_below(rolls, chances) == 0;
}

#endif
