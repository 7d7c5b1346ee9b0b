/* Plays CUDA's calls to the adapter in CUPTI's own structs, and checks what the engine is told. */
#ifndef TESTS_CHECK_CUDA_EVENTS_TEST_H
#define TESTS_CHECK_CUDA_EVENTS_TEST_H

#include "double.h"
#include "recorder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define TOLD(events) assert_string_equal(recorded(), events)
#define AT(address) ((void *)(address))
#define TEST(name) static void name(__attribute__((unused)) void **state)

#define CASE(name) cmocka_unit_test_teardown(name, settle)
#define FAIL(result, api, name, ...) \
    (ENTER(api, name, __VA_ARGS__), RETURN(result, api, name, __VA_ARGS__))

/* Leaves the double and the adapter as a test expects to find them. */
int settle(void **state);

int memory_tests(void);
int work_tests(void);

#endif
