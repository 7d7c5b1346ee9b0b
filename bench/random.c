#include "random.h"

#include <stdint.h>

size_t random_below(size_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((state >> 32) * bound >> 32);
}

double random_fraction(void)
{
    return ((double)random_below(1 << 30) + 0.5) / (1 << 30);
}
