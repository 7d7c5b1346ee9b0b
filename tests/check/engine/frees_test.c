#include "steps.h"

static char heap[64];

static void double_free_shows_both_places_unless_the_address_was_reused(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        fake.line = 2;
        allocate(at(DEVICE_A), 64);
        fake.line = 3;
        release(at(DEVICE_A));
    }
    release(at(0));
    expect_clean();
    fake.line = 4;
    release(at(DEVICE_A));
    expect_finding("error double-free @4", "@2 64 bytes allocated by gpuAlloc\nnote @3 freed by");
    fake.drivers_own = DEVICE_A;
    release(at(DEVICE_A));
    expect_clean();
}

static void a_bad_free_leaves_the_block_alive(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    release(at(DEVICE_A + 16));
    expect_finding("error invalid-free", "16 bytes into a block of 64");
    check_free("gpuFreeHost", at(DEVICE_A), &pinned_family, FREE_AFTER_ALL, 0);
    expect_finding("error wrong-free", "free it with gpuFree");
    assert_true(engine_foreign_free("free", DEVICE_A));
    expect_finding("error wrong-free", "free is given device memory");
    release(at(DEVICE_A));
    assert_false(engine_foreign_free("free", DEVICE_B));
    engine_exit();
    expect_clean();
}

static void a_wrong_free_is_not_a_leak_too(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    assert_true(engine_foreign_free("free", DEVICE_A));
    expect_finding("error wrong-free", "free is given device memory");
    engine_exit();
    expect_clean();
}

static void a_free_that_the_driver_refuses_does_not_count(void **state)
{
    (void)state;
    fake.line = 2;
    allocate(at(DEVICE_A), 64);
    fake.line = 3;
    assert_true(check_free("gpuFreeAsync", at(DEVICE_A), &device_family, FREE_ON_QUEUE, 0));
    note_free_refused(DEVICE_A);
    launch_pointer(DEVICE_A, 0);
    expect_clean();
    engine_exit();
    expect_finding("error leak @2", "1 device block, 64 bytes");
    release(at(DEVICE_A));
    expect_clean();
    assert_false(check_free("gpuFree", at(DEVICE_A), &device_family, FREE_AFTER_ALL, 0));
    expect_finding("error double-free", "already freed");
}

static void unrecorded_memory_may_be_freed_only_if_the_driver_knows_it(void **state)
{
    (void)state;
    release(at(fake_host(HOST_HEAP, heap, sizeof heap)));
    expect_finding("error wrong-free", "host heap memory");
    release(at(DEVICE_A));
    expect_finding("error invalid-free", "in no allocation");
    fake.drivers_own = DEVICE_A;
    release(at(DEVICE_A));
    release(in(7, 0));
    expect_clean();
}

static void objects_are_counted_and_sub_buffers_keep_their_parents(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    allocate_as((allocation){.start = in(2, 0), .size = 16, .parent = in(1, 32)});
    check_retain("retain", 1);
    release(in(1, 0));
    release(in(1, 0));
    launch_object(2);
    check_retain("retain", 1);
    release(in(1, 0));
    expect_clean();
    release(in(1, 0));
    expect_finding("error double-free", "retain it");
    release(in(2, 0));
    engine_exit();
    expect_clean();
    check_retain("retain", 1);
    expect_finding("error use-after-free", "retain");
}

static void a_reused_handle_replaces_the_object_and_its_sub_buffers(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    allocate_as((allocation){.start = in(2, 0), .size = 16, .parent = in(1, 0)});
    allocate(in(1, 0), 128);
    fill((region){.start = in(1, 0), .width = 128});
    release(in(1, 0));
    engine_exit();
    expect_clean();
}

static void a_reset_frees_only_its_own_context(void **state)
{
    (void)state;
    allocate_as((allocation){.start = at(DEVICE_A), .size = 64, .context = 1});
    allocate_as((allocation){.start = at(DEVICE_B), .size = 32, .context = 2});
    note_context_destroyed("gpuReset", 1);
    launch_pointer(DEVICE_A, 0);
    expect_finding("error use-after-free", "freed by gpuReset");
    engine_exit();
    expect_finding("error leak", "1 device block, 32 bytes");
}

static void leaks_are_grouped_by_stack(void **state)
{
    (void)state;
    fake.line = 5;
    allocate(at(DEVICE_A), 10);
    allocate(at(DEVICE_B), 20);
    allocate_as((allocation){.start = at(DEVICE_C), .size = 8, .never_leaks = true});
    fake.line = 6;
    engine_exit();
    expect_finding("error leak @5", "2 device block, 30 bytes");
    engine_forked();
    engine_exit();
    expect_clean();
}

static void a_pool_is_one_summary_line(void **state)
{
    (void)state;
    fake.pool_line = 1;
    for (; fake.line <= 3; fake.line++)
        allocate(at(DEVICE_A + (uintptr_t)512 * fake.line), 100);
    engine_exit();
    assert_string_equal(
        take_output(),
        "summary @0 PyTorch held 300 bytes in 3 blocks at exit, which is not counted as a leak\n");
}

static void a_crash_on_device_memory_or_in_a_driver_is_explained(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    engine_crash(0, false);
    engine_crash(DEVICE_A + 64, false);
    expect_clean();
    engine_crash(0, true);
    expect_finding("doubt call-failed", "the driver crashed");
    engine_crash(DEVICE_A + 4, true);
    expect_finding("error device-pointer-on-host", "4 bytes into a block of 64");
}

static void an_object_is_unusable_once_its_host_memory_is_freed(void **state)
{
    (void)state;
    uintptr_t store = fake_host(HOST_HEAP, heap, sizeof heap);
    allocate_as((allocation){.start = in(1, 0), .size = 32, .host_store = store + 8});
    launch_object(1);
    note_all_done();
    fake_host_free(store);
    expect_clean();
    launch_object(1);
    expect_finding("error use-after-free", "whose host memory was freed");
}

static void using_a_released_parent_does_not_retain_it(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    allocate_as((allocation){.start = in(2, 0), .size = 16, .parent = in(1, 0)});
    release(in(1, 0));
    check_use("gpuMap", in(1, 0));
    release(in(2, 0));
    engine_exit();
    expect_clean();
    check_use("gpuMap", in(1, 0));
    expect_finding("error use-after-free", "gpuMap");
}

static void allocate_a_again(void)
{
    allocate(at(DEVICE_A), 32);
}

static void a_block_may_be_replaced_while_the_driver_is_asked(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    release(at(DEVICE_A));
    fake.while_asking = allocate_a_again;
    fill((region){.start = at(DEVICE_A), .width = 64});
    expect_finding("error copy-out-of-bounds", "only 32 bytes");

    allocate(at(DEVICE_A), 64);
    fake.drivers_own = DEVICE_B;
    fake.while_asking = allocate_a_again;
    copy(at(DEVICE_A), SIDE_DEVICE, at(DEVICE_B), SIDE_DEVICE, 64);
    expect_finding("error copy-out-of-bounds", "only 32 bytes");
}

/* The pool's block is in use. Then a call without Async in its name fills the other block. */
static void free_after_fill(memory_kind filled)
{
    allocate(at(DEVICE_A), 64);
    allocate_as((allocation){.start = at(DEVICE_B), .size = 64, .kind = filled});
    launch_pointer(DEVICE_A, 0);
    check_transfer(&(transfer){.call = "gpuFill",
                               .to = &(region){.start = at(DEVICE_B), .width = 64},
                               .blocks = true,
                               .unless_on_device = true});
    check_free("gpuFree", at(DEVICE_A), &device_family, FREE_AT_ONCE, 0);
}

static void the_memory_decides_whether_a_transfer_waits(void **state)
{
    (void)state;
    free_after_fill(MEMORY_PINNED);
    expect_clean();
    free_after_fill(MEMORY_DEVICE);
    expect_finding("error freed-while-in-flight", "gpuLaunch");
}

static void svm_must_outlive_the_object_that_lives_in_it(void **state)
{
    (void)state;
    const allocation svm = {.start = at(DEVICE_A), .size = 64, .kind = MEMORY_SHARED};
    const allocation buffer = {
        .noun = "a buffer", .start = in(1, 0), .size = 32, .host_store = DEVICE_A + 8};
    allocate_as(svm);
    allocate_as(buffer);
    launch_object(1);
    release(in(1, 0));
    check_free("svmFree", at(DEVICE_A), &device_family, FREE_AT_ONCE, 0);
    expect_finding("error freed-while-in-flight", "gpuLaunch");

    allocate_as(svm);
    allocate_as(buffer);
    check_free("svmFree", at(DEVICE_A), &device_family, FREE_AT_ONCE, 0);
    expect_finding("error invalid-free", "a buffer still lives in");
    launch_object(1);
    expect_finding("error use-after-free", "freed by svmFree");
    engine_exit();
    expect_finding("error leak", "1 buffer, 32 bytes");
}

static void a_forgotten_block_or_pool_leaves_no_record(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 8);
    note_forgotten(DEVICE_A, &pinned_family);
    fill((region){.start = at(DEVICE_A), .width = 64});
    expect_finding("error copy-out-of-bounds", "only 8");
    note_forgotten(DEVICE_A, &device_family);
    fake.drivers_own = DEVICE_A;
    fill((region){.start = at(DEVICE_A), .width = 64});
    assert_int_equal(fake.unchecked[UNCHECKED_BOUNDS], 1);

    allocate(at(DEVICE_A), 8);
    release_on(DEVICE_A, 0);
    note_pool_destroyed();
    fill((region){.start = at(DEVICE_A), .width = 64});
    expect_clean();
}

int frees_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(double_free_shows_both_places_unless_the_address_was_reused),
        ENGINE_TEST(a_bad_free_leaves_the_block_alive),
        ENGINE_TEST(a_wrong_free_is_not_a_leak_too),
        ENGINE_TEST(a_free_that_the_driver_refuses_does_not_count),
        ENGINE_TEST(unrecorded_memory_may_be_freed_only_if_the_driver_knows_it),
        ENGINE_TEST(objects_are_counted_and_sub_buffers_keep_their_parents),
        ENGINE_TEST(a_reused_handle_replaces_the_object_and_its_sub_buffers),
        ENGINE_TEST(a_reset_frees_only_its_own_context),
        ENGINE_TEST(leaks_are_grouped_by_stack),
        ENGINE_TEST(a_pool_is_one_summary_line),
        ENGINE_TEST(a_crash_on_device_memory_or_in_a_driver_is_explained),
        ENGINE_TEST(an_object_is_unusable_once_its_host_memory_is_freed),
        ENGINE_TEST(using_a_released_parent_does_not_retain_it),
        ENGINE_TEST(a_block_may_be_replaced_while_the_driver_is_asked),
        ENGINE_TEST(the_memory_decides_whether_a_transfer_waits),
        ENGINE_TEST(svm_must_outlive_the_object_that_lives_in_it),
        ENGINE_TEST(a_forgotten_block_or_pool_leaves_no_record),
    };
    return cmocka_run_group_tests_name("frees", tests, NULL, NULL);
}
