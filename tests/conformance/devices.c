/* Listing devices, and waiting for one. */
#include "support/test.h"

enum { MOST_DEVICES = 32 };

TEST(the_list_has_this_device_and_ends_with_cpu)
{
    ferry_device_entry entries[MOST_DEVICES];
    const size_t count = ferry_list_devices(entries, MOST_DEVICES);
    assert_in_range(count, 1, MOST_DEVICES);
    assert_string_equal(entries[count - 1].name, "cpu");

    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(entries[i].memory_bytes > 0);
        if (strcmp(entries[i].name, ferry_device_name(test_device())) == 0) {
            assert_string_equal(entries[i].model, ferry_device_model(test_device()));
            matches++;
        }
    }
    assert_int_equal(matches, 1);
}

TEST(a_short_list_is_counted_and_not_overrun)
{
    ferry_device_entry entries[2] = {[1].name = "untouched"};
    const size_t count = ferry_list_devices(NULL, 0);
    assert_int_equal(ferry_list_devices(entries, 1), count);
    assert_string_equal(entries[1].name, "untouched");

    ferry_device *first = MADE(ferry_open(entries[0].name));
    assert_string_equal(ferry_device_name(first), entries[0].name);
    assert_ok(ferry_close(first));
}

TEST(calls_on_a_device_refuse_null)
{
    assert_ok(ferry_wait(test_device()));
    assert_status(ferry_wait(NULL), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_trim(NULL), FERRY_ERROR_ARGUMENT);
    assert_refused(ferry_alloc(NULL, int, 1), FERRY_ERROR_ARGUMENT);
    assert_refused(ferry_alloc_pinned(NULL, int, 1), FERRY_ERROR_ARGUMENT);
    assert_int_equal(ferry_device_usage(NULL, FERRY_MEMORY_DEVICE).held_bytes, 0);
    assert_int_equal(ferry_list_live(NULL, NULL, 0), 0);
}

TOPIC(devices, CASE(the_list_has_this_device_and_ends_with_cpu),
      CASE(a_short_list_is_counted_and_not_overrun), CASE(calls_on_a_device_refuse_null))
