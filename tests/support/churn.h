/* Blocks of random sizes and lifetimes, to see how much more than them a pool holds. */
#ifndef TESTS_CHURN_H
#define TESTS_CHURN_H

#include "support/dice.h"

#include <ferry.h>

typedef enum size_spread {
    SIZES_UNIFORM,
    SIZES_LOG_UNIFORM,
    SIZES_IN_PHASES /* near one size for a while, and then near another */
} size_spread;

typedef struct churn {
    size_spread spread;
    unsigned largest_bits; /* sizes go up to this power of two */
} churn;

/* Just past the 1 GiB below which a pool is free with its cache. */
#define CHURN_LIVE_BYTES ((size_t)1100 << 20)

/* From 1 to 2^bits, each doubling as likely as the next. */
size_t log_uniform_size(dice *rolls, unsigned bits);

/* Keeps up to `live_bytes` live on an unused device while it allocates many times that, and frees
 * it all. Returns peak held over peak live bytes, or 0 if a call failed. */
double churn_overhead(ferry_device *device, const churn *kind, size_t live_bytes);

#endif
