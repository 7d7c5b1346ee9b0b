/* Each test gets an open device, and what it makes through this file is given back after it. */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include "support/host.h"
#include "support/target.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define TEST(name)                 \
    static void name##_body(void); \
    static void name(void **state) \
    {                              \
        (void)state;               \
        name##_body();             \
    }                              \
    static void name##_body(void)

#define CASE(name) cmocka_unit_test_setup_teardown(name, test_begin, test_end)

/* Defines `int topic_<name>(void)`, which runs these cases and counts those that failed. */
#define TOPIC(name, ...)                                              \
    int topic_##name(void);                                           \
    int topic_##name(void)                                            \
    {                                                                 \
        const struct CMUnitTest cases[] = {__VA_ARGS__};              \
        return cmocka_run_group_tests_name(#name, cases, NULL, NULL); \
    }

int test_begin(void **state);
int test_end(void **state);

ferry_device *test_device(void);

/* Another of the same kind, which the caller closes. */
#define OPEN_DEVICE() ((ferry_device *)MADE(target_open()))

/* FERRY_TEST_SHORT=1 asks for a run that suits valgrind and compute-sanitizer. */
bool test_is_short(void);
size_t test_scaled(size_t count);

/* How many seeds to try: `usual`, times FERRY_TEST_SEEDS if that is set. */
size_t test_trials(size_t usual);

/* Zeroed pages that last until the test ends. */
void *test_pages(size_t size);

/* One such page, between two that fault. */
char *test_guarded_page(void);

/* ---- Outcomes -------------------------------------------------------------------------------- */

/* A send that must work. The mirror is released when the test ends. */
#define SEND(root, type) KEPT(ferry_send(test_device(), root, type))
#define SEND_WITH(roots, type, count, ...) \
    KEPT(ferry_send_with(test_device(), roots, type, count, &(ferry_send_options){__VA_ARGS__}))
#define KEPT(mirror) test_keep(mirror, __FILE__, __LINE__)

#define assert_ok(call) assert_status(call, FERRY_OK)
#define assert_status(call, status) test_status(call, status, __FILE__, __LINE__)

/* For the calls that make something. */
#define assert_refused(call, status) assert_status((call) ? FERRY_OK : ferry_last_status(), status)

/* For checks on other threads and in children, where cmocka's assertions do not work. */
#define REQUIRE(condition)                                                                     \
    do {                                                                                       \
        if (!(condition)) {                                                                    \
            (void)fprintf(stderr, "%s:%d: not true: %s; the last error is \"%s\"\n", __FILE__, \
                          __LINE__, #condition, ferry_last_error());                           \
            return false;                                                                      \
        }                                                                                      \
    } while (0)

#define assert_error_mentions(text) test_error_mentions(text, __FILE__, __LINE__)

/* An allocation that must work. */
#define ALLOC(T, count) ((T *)MADE(ferry_alloc(test_device(), T, count)))
#define MADE(block) test_made(block, __FILE__, __LINE__)

/* Marks the line of a description that an error should point to. */
#define CULPRIT(...)                 \
    do {                             \
        test_note_culprit(__LINE__); \
        __VA_ARGS__;                 \
    } while (0)

/* The last error names this type and field, this file, and the CULPRIT that ran last. */
#define assert_error_blames(type, field) test_error_blames(#type, #field, __FILE__, __LINE__)

ferry_mirror *test_keep(ferry_mirror *mirror, const char *file, int line);
void *test_made(void *made, const char *file, int line);
void test_status(ferry_status got, ferry_status wanted, const char *file, int line);
void test_error_mentions(const char *text, const char *file, int line);
void test_note_culprit(int line);
void test_error_blames(const char *type, const char *field, const char *file, int line);

#endif
