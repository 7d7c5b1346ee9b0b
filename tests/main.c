/* Runs the conformance suite on one back end. */
#include "support/test.h"
#include "topics.h" /* written by CMakeLists.txt */

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77, EXIT_USAGE = 2 };

#define OPENCL_TOPICS(X) X(opencl_devices) X(opencl_arguments)

#define DECLARE_TOPIC(name) int topic_##name(void);
TOPICS(DECLARE_TOPIC)
OPENCL_TOPICS(DECLARE_TOPIC)

#define LIST_TOPIC(name) {#name, topic_##name, false},
#define LIST_OPENCL_TOPIC(name) {#name, topic_##name, true},
static const struct {
    const char *name;
    int (*run)(void);
    bool needs_opencl;
} topics[] = {TOPICS(LIST_TOPIC) OPENCL_TOPICS(LIST_OPENCL_TOPIC)};

static int usage(void)
{
    (void)fputs("usage: conformance TARGET [TOPIC [TEST_PATTERN]]\n"
                "targets: cpu double cuda opencl_address opencl_offset oclgrind oclgrind_32\n"
                "FERRY_TEST_SHORT=1 shrinks the inputs; FERRY_TEST_PLAIN=1 turns vector code off.\n"
                "topics:",
                stderr);
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        (void)fprintf(stderr, " %s", topics[i].name);
    (void)fputs("\n", stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4)
        return usage();
    const target_state state = target_choose(argv[1]);
    if (state != TARGET_READY)
        return state == TARGET_ABSENT ? EXIT_SKIPPED : EXIT_FAILURE;
    if (argc == 4)
        cmocka_set_test_filter(argv[3]);

    bool ran = false;
    bool failed = false;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (topics[i].needs_opencl && !target_is_opencl())
            continue;
        if (argc == 2 || strcmp(argv[2], topics[i].name) == 0) {
            ran = true;
            failed |= topics[i].run() != 0;
        }
    }
    target_finish();
    if (!ran)
        return usage();
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
