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
        allocate_as((allocation){.start = at(DEVICE_A + offset), .size = 64, .may_adjoin = true});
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

static void only_the_mapped_part_is_closed_to_the_device(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    allocate_as((allocation){.start = in(2, 0), .size = 32, .parent = in(1, 0)});
    allocate_as((allocation){.start = in(3, 0), .size = 32, .parent = in(1, 32)});
    fake.line = 7;
    note_mapped("map", in(3, 0), 8, (uintptr_t)heap, true);
    launch_object(2);
    expect_clean();
    launch_object(1);
    expect_finding("error used-while-mapped", "@7 mapped by map");
    check_unmap("unmap", in(3, 0), (uintptr_t)heap);
    note_mapped("map", in(1, 0), 8, (uintptr_t)heap, false);
    launch_object(1);
    expect_clean();
    fill((region){.start = in(2, 0), .width = 8});
    expect_finding("error used-while-mapped", "for reading");
    check_unmap("unmap", in(1, 0), (uintptr_t)heap + 1);
    expect_finding("error invalid-unmap", "not mapped");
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
        ENGINE_TEST(only_the_mapped_part_is_closed_to_the_device),
    };
    return cmocka_run_group_tests_name("transfers", tests, NULL, NULL);
}
