#ifndef FY_CHOOSE_H
#define FY_CHOOSE_H

#include "mirror/loops/loops.h"

/* The fastest for this processor that FERRY_SIMD allows. */
const fy_loops *fy_choose_loops(void);

#endif
