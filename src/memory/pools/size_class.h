/* Sizes in steps of at most a sixteenth: 1 to 32, then 34, 36 ... 64, then 68, 72 ... 128. */
#ifndef FY_SIZE_CLASS_H
#define FY_SIZE_CLASS_H

#include <stddef.h>

enum { FY_CLASS_STEPS = 16 };

/* The class of the smallest size that is at least `units`, which is at least 1. */
static inline unsigned fy_class_above(size_t units)
{
    const unsigned shift = 63 - (unsigned)__builtin_clzll((units - 1) / FY_CLASS_STEPS | 1);
    return shift * FY_CLASS_STEPS + (unsigned)((units - 1) >> shift);
}

static inline size_t fy_class_units(unsigned size_class)
{
    const unsigned shift = size_class < FY_CLASS_STEPS ? 0 : size_class / FY_CLASS_STEPS - 1;
    return (size_t)(size_class - shift * FY_CLASS_STEPS + 1) << shift;
}

static inline unsigned fy_class_below(size_t units)
{
    return fy_class_above(units + 1) - 1;
}

#endif
