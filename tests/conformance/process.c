/* Threads, forked children and a host without memory. cmocka's assertions work only on the main
 * thread of the parent, so the checks here return whether they held. */
#include "conformance/types.h"

#include <stdlib.h>

enum { WIDTH = 100000 }; /* enough objects for helper threads to join */

static const ferry_send_options threaded = {.threads = 4};

/* Read-only, so that threads may share it and a stray write is a crash. */
static struct slice make_slice(size_t count)
{
    struct node *nodes = make_list(count);
    assert_true(host_protect(nodes, count * sizeof *nodes, HOST_READ_ONLY));
    return (struct slice){nodes, count};
}

static bool arrived(ferry_mirror *mirror, const struct slice *slice)
{
    const int *last = &slice->nodes[slice->count - 1].value;
    REQUIRE(device_bytes_equal(ferry_on_device(mirror, last), last, sizeof *last));
    REQUIRE(ferry_pull(mirror) == FERRY_OK);
    return true;
}

static bool round_trips_on(ferry_device *device, const struct slice *slice)
{
    ferry_mirror *mirror = ferry_send_with(device, slice, slice, 1, &threaded);
    REQUIRE(mirror && arrived(mirror, slice));
    REQUIRE(ferry_push(mirror) == FERRY_OK && arrived(mirror, slice));
    return ferry_release(mirror) == FERRY_OK;
}

static bool round_trips(void *slice)
{
    return round_trips_on(test_device(), slice);
}

static bool round_trips_on_a_new_device(void *slice)
{
    ferry_device *device = target_open();
    REQUIRE(device && round_trips_on(device, slice));
    return ferry_close(device) == FERRY_OK;
}

TEST(threads_may_share_a_device_or_open_their_own)
{
    struct slice small = make_slice(10);
    struct slice large = make_slice(test_scaled(WIDTH));
    for (int round = 0; round < 3; round++) {
        assert_true(host_holds_on_threads(round_trips, &small));
        assert_true(host_holds_on_threads(round_trips, &large));
    }
    assert_true(host_holds_on_threads(round_trips_on_a_new_device, &large));
}

static bool fails_on_its_own(void *unused)
{
    (void)unused;
    REQUIRE(ferry_last_status() == FERRY_OK);
    return ferry_push(NULL) == FERRY_ERROR_ARGUMENT && ferry_last_status() == FERRY_ERROR_ARGUMENT;
}

TEST(each_thread_has_its_own_last_error)
{
    struct vector bad = {&(int){0}, -1};
    assert_refused(ferry_send(test_device(), &bad, vector), FERRY_ERROR_DESCRIPTION);
    assert_true(host_holds_on_threads(fails_on_its_own, NULL));
    assert_int_equal(ferry_last_status(), FERRY_ERROR_DESCRIPTION);
    assert_error_mentions("v->items");
}

TEST(a_child_forked_after_a_threaded_send_can_send)
{
    if (!target_survives_fork() || HOST_TSAN || getenv("FERRY_TEST_QEMU"))
        skip(); /* TSan and QEMU end a child that starts a thread */
    struct slice slice = make_slice(WIDTH);
    assert_true(round_trips(&slice));
    assert_true(host_holds_in_child(round_trips, &slice));
    assert_true(host_holds_in_child(round_trips_on_a_new_device, &slice));
    assert_true(round_trips(&slice));
}

/* The memory of "cpu" is the host's, so either may be what runs out. */
static bool ran_out(void)
{
    const ferry_status status = ferry_last_status();
    REQUIRE(status == FERRY_ERROR_HOST_MEMORY || status == FERRY_ERROR_DEVICE_MEMORY);
    return strstr(ferry_last_error(), "memory") != NULL;
}

/* Grows slowly, so that one allocation after another is the first to fail. */
static size_t more(size_t room)
{
    return room + room / 4 + 64 * KIB;
}

static bool send_fails_cleanly_until_it_fits(void *context)
{
    const struct slice *slice = context;
    for (size_t room = 0; room < 1024 * MIB; room = more(room)) {
        REQUIRE(host_limit_growth(room));
        ferry_mirror *mirror = ferry_send_with(test_device(), slice, slice, 1, &threaded);
        REQUIRE(host_limit_growth(SIZE_MAX));
        if (mirror) {
            REQUIRE(room > 0 && arrived(mirror, slice));
            return ferry_release(mirror) == FERRY_OK && ferry_close(test_device()) == FERRY_OK;
        }
        REQUIRE(ran_out());
    }
    return false;
}

static bool push_fails_cleanly_until_it_fits(void *context)
{
    struct slice slice = {NULL, 0};
    ferry_mirror *mirror = ferry_send_with(test_device(), &slice, slice, 1, &threaded);
    REQUIRE(mirror);
    slice = *(const struct slice *)context;
    for (size_t room = 0; room < 1024 * MIB; room = more(room)) {
        REQUIRE(host_limit_growth(room));
        const ferry_status status = ferry_push(mirror);
        REQUIRE(host_limit_growth(SIZE_MAX));
        if (status == FERRY_OK)
            return room > 0 && arrived(mirror, &slice);
        REQUIRE(ran_out() && ferry_pull(mirror) == FERRY_ERROR_NEEDS_PUSH);
    }
    return false;
}

TEST(running_out_of_host_memory_is_an_error)
{
    if (!target_survives_fork() || HOST_SANITIZED || test_is_short())
        skip(); /* checking tools need the address space themselves */
    struct slice slice = make_slice((size_t)10 * WIDTH);
    assert_true(host_holds_in_child(send_fails_cleanly_until_it_fits, &slice));
    assert_true(host_holds_in_child(push_fails_cleanly_until_it_fits, &slice));
}

TOPIC(process, CASE(threads_may_share_a_device_or_open_their_own),
      CASE(each_thread_has_its_own_last_error), CASE(a_child_forked_after_a_threaded_send_can_send),
      CASE(running_out_of_host_memory_is_an_error))
