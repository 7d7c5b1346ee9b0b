/* Blocks of random sizes and lifetimes, to see how much more than them a pool holds. The benchmark
 * uses this too. */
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
    const char *name;
    size_spread spread;
    unsigned largest_bits; /* sizes go up to this power of two */
    double known_excess;   /* how far over CHURN_BOUND the pool is known to go, or 0 */
} churn;

enum { CHURNS = 7 };
extern const churn churns[CHURNS];

/* Just past the 1 GB from which the pool's bound holds. */
#define CHURN_LIVE_BYTES ((size_t)1100 << 20)
#define CHURN_BOUND 1.3

/* From 1 to 2^bits, each doubling as likely as the next. */
size_t log_uniform_size(dice *rolls, unsigned bits);

/* Keeps up to `live_bytes` live on an unused device while it allocates many times that, and frees
 * it all. Returns peak held over peak live bytes, or 0 if a call failed. */
double churn_overhead(ferry_device *device, const churn *kind, size_t live_bytes);

#endif
