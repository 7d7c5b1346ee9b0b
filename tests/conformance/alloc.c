/* Allocating, usage figures, trimming, and doing without the pool. */
#include "conformance/blocks.h"

TEST(blocks_are_aligned_and_usable_to_their_last_byte)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
            const size_t last = block_sizes[i] - 1;
            char *one = new_block(kind, last + 1), *other = new_block(kind, last + 1);
            assert_aligned(one, 256);
            assert_aligned(other, 256);
            assert_true(block_write(kind, one + last, "a", 1) && block_write(kind, other, "b", 1));
            assert_true(block_holds(kind, one + last, "a", 1) && block_holds(kind, other, "b", 1));
            assert_ok(ferry_free(one));
            assert_ok(ferry_free(other));
        }
    }
}

TEST(one_byte_blocks_share_their_pages)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        char *flags[4096];
        for (size_t i = 0; i < COUNT_OF(flags); i++)
            flags[i] = new_block(kind, 1);
        assert_int_equal(usage_of(kind).live_bytes, COUNT_OF(flags));
        assert_true(usage_of(kind).held_bytes <= COUNT_OF(flags) * KIB);
        for (size_t i = 0; i < COUNT_OF(flags); i++)
            assert_ok(ferry_free(flags[i]));
    }
}

TEST(a_count_of_zero_gives_a_block_of_its_own_with_no_bytes)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        char *one = new_block(kind, 0), *other = new_block(kind, 0);
        assert_ptr_not_equal(one, other);
        assert_int_equal(usage_of(kind).blocks, 2);
        assert_int_equal(usage_of(kind).live_bytes, 0);
        assert_ok(ferry_fill(one, 0, 0));
        assert_status(ferry_fill(one, 0, 1), FERRY_ERROR_ARGUMENT);
        assert_ok(ferry_free(one));
        assert_ok(ferry_free(other));
    }
}

TEST(negative_and_overflowing_counts_are_refused)
{
    assert_refused(ferry_alloc(test_device(), int, -1), FERRY_ERROR_ARGUMENT);
    assert_error_mentions("negative");
    assert_refused(ferry_alloc_pinned(test_device(), char, INT64_MIN), FERRY_ERROR_ARGUMENT);
    assert_refused(ferry_alloc(test_device(), char, SIZE_MAX), FERRY_ERROR_ARGUMENT);
    /* The product wraps round to 8. */
    assert_refused(ferry_alloc(test_device(), double, (INT64_C(1) << 61) + 1),
                   FERRY_ERROR_ARGUMENT);
    assert_error_mentions("overflows");
    assert_error_mentions(__FILE__);
}

TEST(running_out_says_what_was_asked_held_cached_and_free)
{
    if (test_is_short() || target_is_opencl())
        skip(); /* checking tools report the driver's refusal, and OpenCL's limit comes first */
    if (sizeof(void *) == 4)
        skip(); /* every size that can be asked for might fit */
    int *neighbour = ALLOC(int, 1);
    assert_refused(ferry_alloc(test_device(), char, INT64_C(1) << 50), FERRY_ERROR_DEVICE_MEMORY);
    static const char *const figures[] = {"1125899906842624", "holds", "cached", "free"};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_error_mentions(figures[i]);
    assert_refused(ferry_alloc(test_device(), char, INT64_MAX), FERRY_ERROR_DEVICE_MEMORY);
    assert_ok(ferry_free(ALLOC(char, 3 * MIB)));
    assert_ok(ferry_free(neighbour));
}

TEST(a_big_block_is_not_rounded_to_a_power_of_two)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        const size_t size = 64 * MIB + 1;
        char *block = new_block(kind, size);
        assert_in_range(usage_of(kind).held_bytes, size, size + size / 8);
        assert_ok(ferry_free(block));
    }
}

static void assert_usage(ferry_memory_kind kind, size_t blocks, size_t live, size_t peak)
{
    const ferry_usage usage = usage_of(kind);
    assert_int_equal(usage.blocks, blocks);
    assert_int_equal(usage.live_bytes, live);
    assert_int_equal(usage.peak_bytes, peak);
    assert_true(usage.held_bytes >= live);
}

TEST(usage_counts_each_kind_as_it_was_asked_for)
{
    assert_usage(FERRY_MEMORY_DEVICE, 0, 0, 0);
    double *numbers = ALLOC(double, 100);
    char *text = ALLOC(char, 3), *flag = new_block(FERRY_MEMORY_PINNED, 1);
    assert_usage(FERRY_MEMORY_DEVICE, 2, 803, 803);
    assert_ok(ferry_free(numbers));
    assert_usage(FERRY_MEMORY_DEVICE, 1, 3, 803);
    assert_usage(FERRY_MEMORY_PINNED, 1, 1, 1);
    assert_ok(ferry_free(text));
    assert_ok(ferry_free(flag));
    assert_usage(FERRY_MEMORY_PINNED, 0, 0, 1);

    const size_t image = ferry_mirror_footprint(SEND(make_list(1000), node)).device_bytes;
    assert_usage(FERRY_MEMORY_DEVICE, 1, image, image);
}

TEST(trim_gives_back_what_is_cached_and_spares_what_is_live)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        char *kept = new_block(kind, 5);
        assert_true(block_write(kind, kept, "kept", 5));
        assert_ok(ferry_free(new_block(kind, 40 * MIB)));
        const size_t cached = usage_of(kind).held_bytes;
        assert_true(cached >= 40 * MIB);

        assert_ok(ferry_trim(test_device()));
        assert_true(usage_of(kind).held_bytes <= cached - 40 * MIB);
        assert_true(block_holds(kind, kept, "kept", 5));
        assert_ok(ferry_free(kept));
        assert_ok(ferry_trim(test_device()));
        assert_int_equal(usage_of(kind).held_bytes, 0);
    }
}

TEST(a_device_opened_without_its_pool_holds_only_live_blocks)
{
    host_set_variable("FERRY_POOL", "0");
    ferry_device *bare = OPEN_DEVICE();
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
            const size_t size = block_sizes[i];
            char *one = MADE(try_block(bare, kind, size));
            const size_t held = ferry_device_usage(bare, kind).held_bytes;
            char *other = MADE(try_block(bare, kind, size));
            assert_int_equal(ferry_device_usage(bare, kind).held_bytes, 2 * held);
            assert_aligned(other, 256);
            assert_place(one + size - 1, kind, bare, one, size);
            assert_place(other, kind, bare, other, size);
            assert_ok(ferry_fill(one, 1, size));
            assert_status(ferry_fill(one, 1, size + 1), FERRY_ERROR_ARGUMENT);
            assert_ok(ferry_free(one));
            assert_status(ferry_free(one), FERRY_ERROR_ARGUMENT);
            assert_ok(ferry_free(other));
            assert_int_equal(ferry_device_usage(bare, kind).held_bytes, 0);
        }
    }
    assert_ok(ferry_close(bare));

    assert_ok(ferry_free(ALLOC(int, 1))); /* this one was opened before */
    assert_true(usage_of(FERRY_MEMORY_DEVICE).held_bytes > 0);
}

TOPIC(alloc, CASE(blocks_are_aligned_and_usable_to_their_last_byte),
      CASE(one_byte_blocks_share_their_pages),
      CASE(a_count_of_zero_gives_a_block_of_its_own_with_no_bytes),
      CASE(negative_and_overflowing_counts_are_refused),
      CASE(running_out_says_what_was_asked_held_cached_and_free),
      CASE(a_big_block_is_not_rounded_to_a_power_of_two),
      CASE(usage_counts_each_kind_as_it_was_asked_for),
      CASE(trim_gives_back_what_is_cached_and_spares_what_is_live),
      CASE(a_device_opened_without_its_pool_holds_only_live_blocks))
