#ifndef CHECK_STACKS_H
#define CHECK_STACKS_H

#include "check/report.h"

#include <stddef.h>

enum { MOST_FRAMES = 48, MOST_STACKS = 1 << 17 };

/* Return addresses, the innermost first. Returns how many. */
size_t stack_frames(stack_id id, const uintptr_t **addresses);

/* For the function on this stack that `address` returns into: where its own return address is
 * stored. NULL if that cannot be told. */
const uintptr_t *return_slot_of(uintptr_t address);

#endif
