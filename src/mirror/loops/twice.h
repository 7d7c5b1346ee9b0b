/* Hot code that is written once and compiled twice: for any processor, and for those that have the
 * vector loops. The second gets wider registers and better instructions for bits. */
#ifndef FY_TWICE_H
#define FY_TWICE_H

#include "mirror/loops/words.h"

#ifdef __x86_64__
#define FY_VECTOR __attribute__((target("avx2,bmi,bmi2")))
#else
#define FY_VECTOR
#endif

/* `name` is an FY_INLINE function whose first parameter says which copy it is in. */
#define FY_TWICE(name, parameters, ...)            \
    static void name##_plain parameters            \
    {                                              \
        name(false, __VA_ARGS__);                  \
    }                                              \
    FY_VECTOR static void name##_vector parameters \
    {                                              \
        name(true, __VA_ARGS__);                   \
    }

#define FY_CHOOSE(loops, name) ((loops)->is_vector ? name##_vector : name##_plain)

/* How many set bits follow each other from `first` on. */
static inline size_t fy_run_length(uint64_t bits, size_t first)
{
    const uint64_t gaps = ~(bits >> first);
    return gaps ? fy_lowest(gaps) : 64;
}

/* The bits of `bits` at the set bits of `where`, side by side. */
FY_INLINE uint64_t fy_pack_bits(bool vector, uint64_t bits, uint64_t where)
{
    uint64_t packed = 0;
#ifdef __x86_64__
    if (vector) { /* an intrinsic would not compile in the plain copy */
        __asm__ volatile("pext %2, %1, %0" : "=r"(packed) : "r"(bits), "rm"(where));
        return packed;
    }
#endif
    (void)vector;
    for (size_t used = 0; where & bits; where &= where + (where & (0 - where))) {
        const size_t first = fy_lowest(where);
        const size_t length = fy_run_length(where, first);
        packed |= (bits >> first & fy_low_bits(length)) << used;
        used += length;
    }
    return packed;
}

/* The other way. */
FY_INLINE uint64_t fy_unpack_bits(bool vector, uint64_t bits, uint64_t where)
{
    uint64_t unpacked = 0;
#ifdef __x86_64__
    if (vector) {
        __asm__ volatile("pdep %2, %1, %0" : "=r"(unpacked) : "r"(bits), "rm"(where));
        return unpacked;
    }
#endif
    (void)vector;
    for (; bits && where; where &= where + (where & (0 - where))) {
        const size_t first = fy_lowest(where);
        const size_t length = fy_run_length(where, first);
        unpacked |= (bits & fy_low_bits(length)) << first;
        bits = bits >> 1 >> (length - 1);
    }
    return unpacked;
}

#endif
