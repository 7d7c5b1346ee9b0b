/* What the vector versions of the loops share. */
#ifndef FY_VECTOR_H
#define FY_VECTOR_H

#include "mirror/loops/loops.h"
#include "os/checkers.h"

/* NULL if this processor lacks them. */
const fy_loops *fy_avx2_loops(void);
const fy_loops *fy_avx512_loops(void);

/* So few words of a cell are quicker fetched one by one. */
enum { FY_FEW_WORDS = 12 };

FY_DOUBTFUL_READS static inline void fy_gather_few(uintptr_t *to, uintptr_t host, uint64_t room)
{
    typedef uintptr_t __attribute__((may_alias)) any_word;
    FY_EACH_BIT (word, 0, room)
        *to++ = ((const any_word *)host)[word];
}

static inline bool fy_any_byte(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes[i])
            return true;
    return false;
}

/* As in Fletcher's checksum, a sum of running totals weighs each term with no product: it was
 * counted (end - index) / stride times, where `end` is the lane's next index. */
static inline fy_sum fy_sum_of_running(uint64_t total, uint64_t totals, size_t end, size_t stride)
{
    return (fy_sum){total, end * total - stride * totals};
}

static inline fy_sum fy_sum_of_lanes(const fy_sum *lanes, size_t count)
{
    fy_sum all = {0};
    for (size_t lane = 0; lane < count; lane++)
        all = (fy_sum){all.total + lanes[lane].total, all.moment + lanes[lane].moment};
    return all;
}

#endif
