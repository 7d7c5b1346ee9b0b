/* Cost is counted here, not timed. */
#include "steps.h"

enum { WORDS = 1 << 20 };

static uintptr_t array[WORDS];

/* Nothing is ever reused, waited for or destroyed, so only the engine's own limits bound it. */
static void churn(uintptr_t first, uintptr_t last)
{
    for (uintptr_t i = first; i < last; i++) {
        uintptr_t address = DEVICE_A + 512 * i;
        allocate(at(address), 64);
        array[0] = (uintptr_t)array;
        upload_async(at(address + 8), (uintptr_t)array, i, false);
        fill((region){.start = at(address + 8), .width = i % 2});
        note_marker(i, i);
        note_mapped("map", in(1, 0), 8, DEVICE_C + i, false, 0);
        release(at(address));
    }
}

static void memory_stays_flat(void **state)
{
    (void)state;
    fake_host(HOST_HEAP, array, sizeof array);
    allocate(in(1, 0), 64);
    churn(0, 20000);
    size_t settled = fake.own_blocks;
    churn(20000, 100000);
    assert_int_equal(fake.own_blocks, settled);
    expect_clean();
}

static void ordinary_work_takes_no_stack(void **state)
{
    (void)state;
    uintptr_t host = fake_host(HOST_HEAP, array, sizeof array);
    const uintptr_t stale[] = {DEVICE_A, host + 8};
    array[0] = 0;
    allocate(at(DEVICE_A), 64);
    launch_struct(stale, sizeof stale);
    fake.stacks_taken = 0;
    launch_struct(stale, sizeof stale);
    launch_pointer(DEVICE_A, 0);
    upload(at(DEVICE_A), array, 8);
    upload_async(at(DEVICE_A), host, 0, false);
    assert_int_equal(fake.stacks_taken, 0);
    expect_clean();
}

static void a_large_upload_is_only_sampled(void **state)
{
    (void)state;
    uintptr_t host = fake_host(HOST_HEAP, array, sizeof array);
    allocate(at(DEVICE_A), sizeof array);
    for (size_t i = 0; i < WORDS; i++)
        array[i] = DEVICE_C + i;
    upload(at(DEVICE_A), array, sizeof array);
    assert_in_range(fake.host_lookups, 1, 100);

    for (size_t i = 0; i < WORDS; i++)
        array[i] = i < WORDS / 2 ? 0 : host;
    upload(at(DEVICE_A), array, sizeof array);
    assert_in_range(fake.own_blocks, 2, 1000);
    launch_pointer(DEVICE_A, 0);
    expect_finding("warning host-pointer-on-device", "offset 4194304");
}

int scale_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(memory_stays_flat),
        ENGINE_TEST(ordinary_work_takes_no_stack),
        ENGINE_TEST(a_large_upload_is_only_sampled),
    };
    return cmocka_run_group_tests_name("scale", tests, NULL, NULL);
}
