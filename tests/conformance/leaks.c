/* Finding what was never freed. */
#include "conformance/blocks.h"

#include <stdlib.h>

enum { LEAKS = 3 };

/* A device with one of each thing that can leak. */
typedef struct leaky {
    ferry_device *device;
    void *addresses[LEAKS];
    int lines[LEAKS];
} leaky;

#define LEAK(index, address) (made.addresses[index] = MADE(address), made.lines[index] = __LINE__)

static leaky open_leaky(void)
{
    leaky made = {.device = OPEN_DEVICE()};
    LEAK(0, ferry_alloc(made.device, int, 25));
    LEAK(1, ferry_alloc_pinned(made.device, bool, 1));
    LEAK(2, ferry_root(ferry_send(made.device, make_list(3), node)));
    assert_ok(ferry_free(ferry_alloc(made.device, int, 25)));
    return made;
}

static size_t origins_in(const char *text, const leaky *made)
{
    size_t found = 0;
    for (size_t i = 0; i < LEAKS; i++) {
        char origin[FILENAME_MAX];
        (void)snprintf(origin, sizeof origin, "%s:%d", __FILE__, made->lines[i]);
        found += strstr(text, origin) != NULL;
    }
    return found;
}

TEST(close_frees_what_is_left_and_lists_where_it_came_from)
{
    const leaky made = open_leaky();
    assert_status(ferry_close(made.device), FERRY_ERROR_LEAK);
    assert_int_equal(origins_in(ferry_last_error(), &made), LEAKS);
    assert_error_mentions("3 allocations");
    assert_error_mentions("100 bytes");
    for (size_t i = 0; i < LEAKS; i++)
        assert_null(ferry_where(made.addresses[i]).base);
}

TEST(many_leaks_are_all_counted)
{
    ferry_device *device = OPEN_DEVICE();
    for (int line = 1; line <= 1000; line++)
        MADE(ferry_alloc_(device, FERRY_MEMORY_DEVICE, 1, line, "generated.c", line));
    assert_status(ferry_close(device), FERRY_ERROR_LEAK);
    assert_error_mentions("1000 allocations");
    assert_error_mentions("generated.c:1,");
}

TEST(live_blocks_and_mirrors_can_be_listed)
{
    const leaky made = open_leaky();
    ferry_allocation live[LEAKS + 1] = {[1].line = -1};
    assert_int_equal(ferry_list_live(made.device, NULL, 0), LEAKS);
    assert_int_equal(ferry_list_live(made.device, live, 1), LEAKS);
    assert_int_equal(live[1].line, -1);

    assert_int_equal(ferry_list_live(made.device, live, COUNT_OF(live)), LEAKS);
    for (size_t i = 0; i < LEAKS; i++) {
        size_t at = 0;
        while (at < LEAKS && live[at].line != made.lines[i])
            at++;
        assert_true(at < LEAKS && same_place(live[at].place, ferry_where(made.addresses[i])));
        assert_string_equal(live[at].file, __FILE__);
        assert_int_equal(live[at].is_mirror, i == 2);
    }

    assert_ok(ferry_free(made.addresses[0]));
    assert_int_equal(ferry_list_live(made.device, NULL, 0), LEAKS - 1);
    assert_int_equal(ferry_list_live(test_device(), NULL, 0), 0);
    assert_status(ferry_close(made.device), FERRY_ERROR_LEAK);
}

/* Runs the next test in a child that leaves its device open, and counts the origins it prints. */
static size_t origins_printed_at_exit(const char *setting, const leaky *made)
{
    const char *const arguments[] = {"conformance", target_name(), "leaks", "*_at_exit_*", NULL};
    char errors[16 * KIB];
    host_set_variable("FERRY_TEST_CHILD", "1");
    host_set_variable("FERRY_LEAKS", setting);
    const bool succeeded = host_run_again(arguments, errors, sizeof errors);
    host_set_variable("FERRY_TEST_CHILD", NULL);
    host_set_variable("FERRY_LEAKS", NULL);
    if (!succeeded)
        fail_msg("the child failed:\n%s", errors);
    return origins_in(errors, made);
}

TEST(leaks_are_printed_at_exit_only_if_asked)
{
    if (getenv("FERRY_TEST_QEMU"))
        skip(); /* the child would start without the emulator */
    const leaky made = open_leaky();
    if (getenv("FERRY_TEST_CHILD"))
        return;
    assert_status(ferry_close(made.device), FERRY_ERROR_LEAK);
    assert_int_equal(origins_printed_at_exit("1", &made), LEAKS);
    assert_int_equal(origins_printed_at_exit(NULL, &made), 0);
}

TOPIC(leaks, CASE(close_frees_what_is_left_and_lists_where_it_came_from),
      CASE(many_leaks_are_all_counted), CASE(live_blocks_and_mirrors_can_be_listed),
      CASE(leaks_are_printed_at_exit_only_if_asked))
