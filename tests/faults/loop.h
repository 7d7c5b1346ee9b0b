/* A time step's structure, with something in each direction, and the steps that use it. */
#ifndef FAULTS_LOOP_H
#define FAULTS_LOOP_H

#include "faults/steps.h"

ferry_status loop_send(program *p);

/* Each of these two also does what a kernel might, to the results and the resident memory. */
ferry_status loop_grow(program *p);
ferry_status loop_shrink(program *p);

ferry_status loop_push(program *p);
ferry_status loop_push_values(program *p);
ferry_status loop_pull_changes(program *p);

/* Whether the device still has what the kernel left, and the constants. */
ferry_status loop_check_kept(program *p);
ferry_status loop_check_pulled(program *p);

#endif
