/* Random kernels. The same dice do the same work on the twin and on a copy of the device's image.
 * Adding `shift` to a link gives the address that it leads to. */
#ifndef TESTS_KERNELS_H
#define TESTS_KERNELS_H

#include "twin/world.h"

/* It may look like an offset, but is odd and so equal to no link. */
uintptr_t kernel_number(dice *rolls);

struct cell *kernel_choose_cell(struct cell *root, uintptr_t shift, dice *rolls);

/* A few kinds of change, each made in about `places` places. */
void kernel_run(struct cell *root, uintptr_t shift, dice rolls, size_t places);

#endif
