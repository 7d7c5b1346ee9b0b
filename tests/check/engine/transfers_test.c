#include "steps.h"

static char heap[64];

static void both_sides_must_fit(void **state)
{
    (void)state;
    uintptr_t host = fake_host(HOST_HEAP, heap, sizeof heap);
    allocate(at(DEVICE_A), 100);
    upload(at(DEVICE_A + 36), heap, 64);
    upload(at(DEVICE_A + 100), heap, 0);
    expect_clean();
    upload(at(DEVICE_A + 37), heap, 64);
    expect_finding("error copy-out-of-bounds", "destination is 64 bytes at offset 37");
    upload(at(DEVICE_A + 100), heap, 8);
    expect_finding("error copy-out-of-bounds", "offset 100");
    copy(at(host + 1), SIDE_HOST, at(DEVICE_A), SIDE_DEVICE, 64);
    expect_finding("error copy-out-of-bounds", "host heap memory of only 64");
    allocate(in(1, 0), 16);
    upload(in(1, 200), heap, 1);
    expect_finding("error copy-out-of-bounds", "offset 200");
}

static void a_copy_stays_within_its_stack_or_module(void **state)
{
    (void)state;
    fake_host(HOST_STACK, heap, 32);
    fake_host(HOST_STATIC, heap + 32, 32);
    allocate(at(DEVICE_A), 100);
    upload(at(DEVICE_A), heap + 8, 24);
    upload(at(DEVICE_A), heap + 48, 16);
    expect_clean();
    upload(at(DEVICE_A), heap + 8, 25);
    expect_finding("error copy-out-of-bounds", "stack memory that ends within 24 bytes");
    upload(at(DEVICE_A), heap + 48, 17);
    expect_finding("error copy-out-of-bounds", "ends within 16 bytes");
}

static void the_last_row_needs_no_padding(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 100 + 2 * 16 + 10);
    region box = {at(DEVICE_A), SIDE_DEVICE, 10, 3, 2, 16, 100};
    fill(box);
    expect_clean();
    box.width = 11;
    fill(box);
    expect_finding("error copy-out-of-bounds", "143 bytes");
    fill((region){.start = at(DEVICE_A), .width = 8, .height = 2, .row_pitch = 4});
    expect_finding("error copy-out-of-bounds", "pitch of only 4");
    fill((region){.start = at(DEVICE_A), .width = 8, .height = 3, .row_pitch = SIZE_MAX / 2 + 1});
    expect_finding("error copy-out-of-bounds", "offset 0");
}

static void a_copy_runs_on_only_into_adjoining_mappings(void **state)
{
    (void)state;
    for (uintptr_t offset = 0; offset < 128; offset += 64) {
        allocate_as((allocation){.start = at(DEVICE_A + offset), .size = 64, .is_virtual = true});
        allocate(at(DEVICE_B + offset), 64);
    }
    fill((region){.start = at(DEVICE_A), .width = 128});
    expect_clean();
    fill((region){.start = at(DEVICE_B), .width = 128});
    expect_finding("error copy-out-of-bounds", "only 64");
}

static void each_side_is_where_the_call_says(void **state)
{
    (void)state;
    uintptr_t host = fake_host(HOST_STACK, heap, sizeof heap);
    allocate(at(DEVICE_A), 64);
    allocate_as((allocation){.start = at(DEVICE_B), .size = 64, .kind = MEMORY_SHARED});
    copy(at(host), SIDE_ANY, at(DEVICE_A), SIDE_ANY, 8);
    copy(at(DEVICE_B), SIDE_HOST, at(DEVICE_B + 8), SIDE_DEVICE, 8);
    fake.drivers_own = DEVICE_C;
    upload(at(DEVICE_C), heap, 8);
    expect_clean();
    copy(at(host), SIDE_DEVICE, at(DEVICE_A), SIDE_HOST, 8);
    expect_finding("error copy-direction", "should be on the device, but is host stack");
    copy(at(DEVICE_B), SIDE_DEVICE, at(DEVICE_A), SIDE_HOST, 8);
    expect_finding("error copy-direction", "the source should be on the host");
    upload(at(0), heap, 8);
    expect_finding("error invalid-pointer", "in no allocation");
    upload(at(DEVICE_A), NULL, 8);
    expect_finding("error invalid-pointer", "the source is NULL");
}

static void freed_memory_is_refused_until_its_address_is_reused(void **state)
{
    (void)state;
    uintptr_t pinned = (uintptr_t)heap;
    allocate(at(DEVICE_A), 64);
    allocate_as((allocation){.start = at(pinned), .size = 64, .kind = MEMORY_PINNED});
    check_free("gpuFreeHost", at(pinned), &pinned_family, FREE_AFTER_ALL, 0);
    upload(at(DEVICE_A), heap, 8);
    expect_finding("error use-after-free", "pinned host memory that was freed by gpuFreeHost");
    fake_host(HOST_HEAP, heap, sizeof heap);
    upload(at(DEVICE_A), heap, 8);
    expect_clean();
    fake_host_free(pinned);
    upload(at(DEVICE_A), heap, 8);
    expect_finding("error use-after-free", "host memory that was freed");
}

static void a_staged_or_awaited_source_may_be_freed(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    uintptr_t staged = fake_host(HOST_HEAP, heap, 16);
    uintptr_t awaited = fake_host(HOST_HEAP, heap + 16, 16);
    uintptr_t flying = fake_host(HOST_HEAP, heap + 32, 16);
    upload_async(at(DEVICE_A), staged, 1, true);
    upload_async(at(DEVICE_A), awaited, 0, false);
    upload_async(at(DEVICE_A), flying + 8, 1, false);
    fill((region){.start = at(DEVICE_A), .width = 8});
    fake_host_free(staged);
    fake_host_free(awaited);
    expect_clean();
    fake_host_free(flying);
    expect_finding("error freed-while-in-flight", "gpuCopyAsync may still be using");
}

static void a_registered_source_is_not_staged(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    uintptr_t host = fake_host(HOST_HEAP, heap, sizeof heap);
    allocate_as((allocation){
        .start = at(host), .size = 64, .kind = MEMORY_PINNED, .is_users_memory = true});
    upload_async(at(DEVICE_A), host, 1, true);
    fake_host_free(host);
    expect_finding("error freed-while-in-flight", "gpuCopyAsync");
}

static void a_source_that_is_staged_on_request_may_be_freed(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    uintptr_t host = fake_host(HOST_HEAP, heap, sizeof heap);
    check_transfer(&(transfer){.call = "gpuBatch",
                               .to = &(region){.start = at(DEVICE_A), .width = 8},
                               .from = &(region){.start = at(host), .width = 8},
                               .stages_source = true});
    fake_host_free(host);
    expect_clean();
}

static void a_pitched_block_is_copied_by_rows_or_with_its_padding(void **state)
{
    (void)state;
    enum { ROW = 50, PITCH = 128, ROWS = 6 };
    allocate_as((allocation){
        .start = at(DEVICE_A), .size = (size_t)PITCH * ROWS, .row_size = ROW, .pitch = PITCH});
    static const size_t right[] = {8, ROW, PITCH, PITCH + ROW, (size_t)PITCH * ROWS};
    for (size_t i = 0; i < sizeof right / sizeof *right; i++)
        fill((region){.start = at(DEVICE_A), .width = right[i]});
    fill((region){.start = at(DEVICE_A), .width = ROW, .height = ROWS, .row_pitch = PITCH});
    expect_clean();
    fill((region){.start = at(DEVICE_A), .width = (size_t)ROW * ROWS});
    expect_finding("warning pitch-ignored", "rows of 50 bytes are 128 apart");
    fill((region){.start = at(DEVICE_A), .width = ROW, .height = ROWS, .row_pitch = ROW});
    expect_finding("warning pitch-ignored", "the destination");
}

int transfers_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(both_sides_must_fit),
        ENGINE_TEST(a_copy_stays_within_its_stack_or_module),
        ENGINE_TEST(the_last_row_needs_no_padding),
        ENGINE_TEST(a_copy_runs_on_only_into_adjoining_mappings),
        ENGINE_TEST(each_side_is_where_the_call_says),
        ENGINE_TEST(freed_memory_is_refused_until_its_address_is_reused),
        ENGINE_TEST(a_staged_or_awaited_source_may_be_freed),
        ENGINE_TEST(a_registered_source_is_not_staged),
        ENGINE_TEST(a_source_that_is_staged_on_request_may_be_freed),
        ENGINE_TEST(a_pitched_block_is_copied_by_rows_or_with_its_padding),
    };
    return cmocka_run_group_tests_name("transfers", tests, NULL, NULL);
}
