/* The host's half of a case, which kernel_case.sh builds and run_case loads. */
#ifndef TESTS_GEN_CASE_H
#define TESTS_GEN_CASE_H

#include "kernel.h"

#define EXPECT(condition) require(condition, #condition)

ferry_mirror *send_case(ferry_device *device);

/* Called after the kernel and a pull. */
void check_case(void);

#endif
