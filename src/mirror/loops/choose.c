#include "mirror/loops/choose.h"

#include "mirror/loops/vector.h"

#include <stdlib.h>

const fy_loops *fy_choose_loops(void)
{
    const char *most = getenv("FERRY_SIMD");
    /* valgrind would report the vector loops' reads beside each object. */
    if ((most && strcmp(most, "0") == 0) || fy_under_valgrind() || !fy_avx2_loops())
        return &fy_plain_loops;
    if ((most && strcmp(most, "avx2") == 0) || !fy_avx512_loops())
        return fy_avx2_loops();
    return fy_avx512_loops();
}
