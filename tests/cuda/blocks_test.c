/* When blocks are reused, and what the pools ask of the driver. */
#include "program.h"

#include <stdlib.h>

enum { SIZE = 256 << 10 };

static const ferry_memory_kind kinds[] = {FERRY_MEMORY_DEVICE, FERRY_MEMORY_PINNED};

/* Frees a block under a kernel, and then allocates and frees until the block comes round again. */
static void assert_reused_after_kernel(ferry_device *device, ferry_memory_kind kind,
                                       fy_cu_stream stream)
{
    char *freed = alloc_block(device, kind, SIZE);
    poke kernel;
    launch_poke(stream, &kernel, in_kernels(freed), 1);
    assert_ok(ferry_free(freed));
    assert_false(kernel.ran);

    char *block = NULL;
    for (int round = 0; block != freed; round++) {
        assert_in_range(round, 0, 10000);
        block = alloc_block(device, kind, SIZE);
        assert_true(kernel.ran || block >= freed + SIZE || block + SIZE <= freed);
        assert_ok(ferry_free(block));
    }
    assert_ok(ferry_close(device));
}

static void an_opened_device_reuses_no_block_under_a_kernel(void **state)
{
    (void)state;
    fy_cu_stream stream = make_stream(FY_CU_STREAM_NON_BLOCKING);
    for (size_t i = 0; i < 2; i++)
        assert_reused_after_kernel(open_device("cuda"), kinds[i], stream);
    assert_ok(cuStreamDestroy_v2(stream));
}

/* The host can write a pinned block at once, and each thread has a per-thread stream. */
static void an_attached_device_waits_where_its_stream_does_not_order(void **state)
{
    (void)state;
    fy_cu_stream stream = make_stream(FY_CU_STREAM_NON_BLOCKING);
    assert_reused_after_kernel(attach_device(stream), FERRY_MEMORY_PINNED, stream);
    for (size_t i = 0; i < 2; i++)
        assert_reused_after_kernel(attach_device(FY_CU_STREAM_PER_THREAD), kinds[i],
                                   FY_CU_STREAM_PER_THREAD);
    assert_ok(cuStreamDestroy_v2(stream));
}

static void an_attached_device_reuses_device_blocks_with_no_wait(void **state)
{
    (void)state;
    ferry_device *device = attach_device(NULL);
    char *freed = alloc_block(device, FERRY_MEMORY_DEVICE, SIZE);
    poke kernel;
    launch_poke(NULL, &kernel, freed, 1);
    assert_ok(ferry_free(freed));
    char *block = alloc_block(device, FERRY_MEMORY_DEVICE, SIZE);
    assert_ptr_equal(block, freed);
    assert_false(kernel.ran);
    assert_ok(ferry_free(block));
    assert_ok(ferry_close(device));
}

static void cached_memory_goes_back_when_memory_runs_out(void **state)
{
    (void)state;
    double_limit_memory(24 * MIB, 24 * MIB);
    for (size_t i = 0; i < 4; i++) {
        ferry_device *device = i < 2 ? open_device("cuda") : attach_device(NULL);
        assert_ok(ferry_free(alloc_block(device, kinds[i % 2], 10 * MIB)));
        assert_ok(ferry_free(alloc_block(device, kinds[i % 2], 20 * MIB)));
        assert_ok(ferry_close(device));
    }
}

static void running_out_says_where_the_memory_is(void **state)
{
    (void)state;
    double_limit_memory(24 * MIB, SIZE_MAX);
    ferry_device *device = open_device("cuda");
    char *block = alloc_block(device, FERRY_MEMORY_DEVICE, 10 * MIB);
    assert_null(ferry_alloc(device, char, 20 * MIB));
    assert_failure(FERRY_ERROR_DEVICE_MEMORY, "20971520");
    assert_failure(FERRY_ERROR_DEVICE_MEMORY, "10485760");
    assert_failure(FERRY_ERROR_DEVICE_MEMORY, "cached");
    assert_failure(FERRY_ERROR_DEVICE_MEMORY, "14680064");
    assert_ok(ferry_free(block));
    assert_ok(ferry_close(device));
}

static void trim_gives_back_all_that_is_not_live(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    char *kept = alloc_block(device, FERRY_MEMORY_DEVICE, 1);
    const size_t held = double_count().device_bytes;
    for (size_t i = 0; i < 2; i++)
        assert_ok(ferry_free(alloc_block(device, kinds[i], 20 * MIB)));
    assert_ok(ferry_trim(device));
    assert_int_equal(double_count().device_bytes, held);
    assert_int_equal(double_count().pinned_bytes, 0);
    assert_int_equal(ferry_device_usage(device, FERRY_MEMORY_DEVICE).held_bytes, held);

    assert_ok(ferry_free(kept));
    assert_ok(ferry_trim(device));
    assert_int_equal(double_count().device_bytes, 0);
    assert_ok(ferry_close(device));
}

static void with_no_pool_each_block_is_one_exact_allocation(void **state)
{
    (void)state;
    host_set_variable("FERRY_POOL", "0");
    ferry_device *device = open_device("cuda");
    host_set_variable("FERRY_POOL", NULL);
    char *blocks[] = {alloc_block(device, FERRY_MEMORY_DEVICE, 3),
                      alloc_block(device, FERRY_MEMORY_DEVICE, 1000),
                      alloc_block(device, FERRY_MEMORY_PINNED, 1)};
    assert_int_equal(double_count().device_blocks, 2);
    assert_int_equal(double_count().device_bytes, 1003);
    assert_int_equal(double_count().pinned_bytes, 1);
    assert_ptr_equal(ferry_where(blocks[1] + 999).base, blocks[1]);
    for (size_t i = 0; i < 3; i++)
        assert_ok(ferry_free(blocks[i]));
    assert_int_equal(double_count().device_blocks + double_count().pinned_blocks, 0);
    assert_ok(ferry_close(device));
}

static void assert_refused_during_capture(fy_cu_stream attached, fy_cu_stream captured)
{
    ferry_device *device = attach_device(attached);
    char *block = alloc_block(device, FERRY_MEMORY_DEVICE, 1);
    char byte = 0;
    double_begin_capture(captured);
    assert_null(ferry_alloc(device, char, 1));
    assert_failure(FERRY_ERROR_CAPTURING, "captured");
    assert_null(ferry_alloc_pinned(device, char, 1));
    assert_int_equal(ferry_copy(block, &byte, 1), FERRY_ERROR_CAPTURING);
    assert_int_equal(ferry_copy(&byte, block, 1), FERRY_ERROR_CAPTURING);
    assert_int_equal(ferry_fill(block, 0, 1), FERRY_ERROR_CAPTURING);
    assert_int_equal(ferry_free(block), FERRY_ERROR_CAPTURING);

    fy_cu_context context = NULL;
    assert_ok(cuCtxPopCurrent_v2(&context));
    assert_int_equal(ferry_free(block), FERRY_ERROR_CAPTURING);
    assert_ok(cuCtxPushCurrent_v2(context));
    assert_true(double_end_capture(captured));
    assert_ok(ferry_free(block));
    assert_ok(ferry_close(device));
}

static void calls_are_refused_without_harm_to_a_capture(void **state)
{
    (void)state;
    fy_cu_stream blocking = make_stream(0);
    assert_refused_during_capture(blocking, blocking);
    assert_refused_during_capture(NULL, blocking);
    assert_refused_during_capture(FY_CU_STREAM_PER_THREAD, FY_CU_STREAM_PER_THREAD);
    assert_ok(cuStreamDestroy_v2(blocking));
}

static void live_blocks_can_only_be_freed_after_a_reset(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    char *blocks[] = {alloc_block(device, kinds[0], 1), alloc_block(device, kinds[1], 1)};
    double_reset(0);
    assert_null(ferry_alloc(device, char, 1));
    assert_failure(FERRY_ERROR_DEVICE_LOST, "reset");
    for (size_t i = 0; i < 2; i++) {
        char byte = 0;
        assert_int_not_equal(ferry_copy(&byte, blocks[i], 1), FERRY_OK);
        assert_ok(ferry_free(blocks[i]));
    }
    assert_ok(ferry_close(device));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(an_opened_device_reuses_no_block_under_a_kernel),
        SPLIT_TEST(an_opened_device_reuses_no_block_under_a_kernel),
        PROGRAM_TEST(an_attached_device_waits_where_its_stream_does_not_order),
        PROGRAM_TEST(an_attached_device_reuses_device_blocks_with_no_wait),
        PROGRAM_TEST(cached_memory_goes_back_when_memory_runs_out),
        PROGRAM_TEST(running_out_says_where_the_memory_is),
        PROGRAM_TEST(trim_gives_back_all_that_is_not_live),
        PROGRAM_TEST(with_no_pool_each_block_is_one_exact_allocation),
        SPLIT_TEST(with_no_pool_each_block_is_one_exact_allocation),
        PROGRAM_TEST(calls_are_refused_without_harm_to_a_capture),
        PROGRAM_TEST(live_blocks_can_only_be_freed_after_a_reset),
        SPLIT_TEST(live_blocks_can_only_be_freed_after_a_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
