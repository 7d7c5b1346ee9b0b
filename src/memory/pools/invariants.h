/* What must hold of a whole pool between calls. Debug builds assert it. */
#ifndef FY_INVARIANTS_H
#define FY_INVARIANTS_H

#include "memory/pools/pool_state.h"

/* Takes the pool's locks, and looks at every block. Prints the first rule that is broken. */
bool fy_pool_is_sound(fy_pool *pool);

#endif
