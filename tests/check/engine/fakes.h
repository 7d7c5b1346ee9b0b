/* Stand-ins for host.h and report.h. */
#ifndef TESTS_CHECK_ENGINE_FAKES_H
#define TESTS_CHECK_ENGINE_FAKES_H

#include "check/events.h"
#include "check/host.h"
#include "check/report.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct fake_state {
    stack_id line;      /* what stack_here returns */
    stack_id pool_line; /* this line and those after it are PyTorch's */
    launch launch;      /* the kernel and the traits of each launch */
    uintptr_t drivers_own, vtable;
    void (*while_asking)(void); /* what another thread does while the driver is asked, once */
    size_t stacks_taken, host_lookups, own_blocks, findings;
    size_t unchecked[BLIND_SPOTS];
} fake_state;

extern fake_state fake;

/* A cmocka setup: a new engine, an empty host and no findings. */
int start_afresh(void **state);

uintptr_t fake_host(host_kind kind, const void *start, size_t size);
void fake_host_free(uintptr_t start);

/* There was one finding since the last look. It begins like "error leak @3", and has `words`. */
void expect_finding(const char *beginning, const char *words);
void expect_clean(void);

/* All that was reported since the last look. */
const char *take_output(void);

#define ENGINE_TEST(name) cmocka_unit_test_setup(name, start_afresh)

#endif
