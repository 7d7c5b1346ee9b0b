#include "steps.h"

static const char warning[] = "warning host-pointer-on-device";

/* The engine never follows these. */
static uintptr_t heap_block(void)
{
    return fake_host(HOST_HEAP, (void *)0x550000000000, 64);
}

static void upload_pair(place to, uintptr_t first, uintptr_t second)
{
    static uintptr_t pair[2];
    if (host_block_at((uintptr_t)pair).kind == HOST_UNKNOWN)
        fake_host(HOST_STACK, pair, sizeof pair);
    pair[0] = first;
    pair[1] = second;
    upload(to, pair, sizeof pair);
}

static void only_a_whole_argument_is_a_use_after_free(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 512);
    allocate(at(DEVICE_A + 512), 512);
    release(at(DEVICE_A + 512));
    const uintptr_t range[] = {DEVICE_A, DEVICE_A + 512};
    launch_struct(range, sizeof range);
    launch_with((argument[]){{ARGUMENT_BYTES, &range[0], 8}, {ARGUMENT_BYTES, &range[1], 8}}, 2, 0);
    launch_pointer(DEVICE_A + 1024, 0);
    expect_clean();
    launch_pointer(DEVICE_A + 512, 0);
    expect_finding("error use-after-free", "argument 0 of scale");
}

static void an_argument_is_not_read_from_device_memory(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    launch_struct((void *)DEVICE_A, 8);
    expect_finding("error device-pointer-on-host", "address of the pointer");
}

static void a_host_pointer_is_a_warning_until_the_kernel_faults(void **state)
{
    (void)state;
    uintptr_t host = heap_block();
    allocate(at(DEVICE_A), 64);
    fake.launch.reaches_pageable = true;
    launch_pointer(host, 0);
    fake.launch.reaches_pageable = false;
    expect_clean();
    fake.line = 2;
    launch_pointer(host + 8, 0);
    expect_finding(warning, "ferry_send");
    fake.line = 3;
    fill((region){.start = at(DEVICE_A), .width = 8});
    note_fault("gpuFill", "illegal address");
    note_fault("gpuFree", "illegal address");
    expect_finding("error host-pointer-on-device @3", "@2 launched here");
}

static void a_kernel_that_finished_is_not_blamed(void **state)
{
    (void)state;
    launch_pointer(heap_block(), 0);
    expect_finding(warning, "host heap memory");
    note_queue_done(0);
    note_fault("gpuWait", "illegal address");
    expect_finding("error kernel-fault", "compute-sanitizer");
}

static void what_may_be_a_number_or_padding_is_named_only_at_a_fault(void **state)
{
    (void)state;
    const uintptr_t stale[] = {0, heap_block() + 8}, member[] = {0, stale[1] - 8};
    launch_pointer(fake_host(HOST_HEAP, (void *)0x1000000, 64), 0);
    launch_struct(stale, sizeof stale);
    expect_clean();
    note_fault("gpuWait", "illegal address");
    expect_finding("error host-pointer-on-device", "at offset 8");
    launch_struct(member, sizeof member);
    expect_finding(warning, "at offset 8");
}

static void an_upload_is_judged_at_the_launch_that_reaches_it(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    allocate(at(DEVICE_B), 64);
    fake.line = 9;
    upload_pair(at(DEVICE_A + 16), 3, heap_block());
    fake.line = 10;
    launch_pointer(DEVICE_B, 0);
    expect_clean();
    upload_pair(at(DEVICE_B), DEVICE_B, DEVICE_A);
    launch_pointer(DEVICE_B, 0);
    expect_finding(warning, "at offset 24 of an uploaded block\nnote @9 the pointer was uploaded");
}

static void a_patched_or_overwritten_pointer_is_forgotten(void **state)
{
    (void)state;
    uintptr_t host = heap_block();
    allocate(at(DEVICE_A), 64);
    allocate(at(DEVICE_B), 64);
    upload_pair(at(DEVICE_A), host, host);
    upload_pair(at(DEVICE_B), DEVICE_A, 0);
    fill((region){.start = at(DEVICE_A + 4), .width = 4});
    launch_pointer(DEVICE_A, 0);
    expect_finding(warning, "offset 8");
    upload_pair(at(DEVICE_A + 8), DEVICE_B, 0);
    launch_pointer(DEVICE_A, 0);
    expect_clean();
}

static void a_pointer_moves_with_a_copy_and_arrives_through_a_mapping(void **state)
{
    (void)state;
    const uintptr_t mapped[] = {0, heap_block()};
    allocate(in(1, 0), 64);
    allocate(in(2, 0), 64);
    note_mapped("map", in(1, 0), sizeof mapped, (uintptr_t)mapped, true, 0);
    check_unmap("unmap", in(1, 0), (uintptr_t)mapped, 0);
    copy(in(2, 32), SIDE_DEVICE, in(1, 0), SIDE_DEVICE, 16);
    launch_object(2);
    expect_finding(warning, "offset 40");
}

static void a_pointer_to_pinned_memory_is_no_mistake(void **state)
{
    (void)state;
    uintptr_t host = heap_block();
    allocate(at(DEVICE_A), 64);
    upload_pair(at(DEVICE_A), host, 0);
    allocate_as((allocation){
        .start = at(host), .size = 64, .kind = MEMORY_PINNED, .is_users_memory = true});
    launch_pointer(DEVICE_A, 0);
    launch_pointer(host, 0);
    expect_clean();
}

int launches_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(only_a_whole_argument_is_a_use_after_free),
        ENGINE_TEST(an_argument_is_not_read_from_device_memory),
        ENGINE_TEST(a_host_pointer_is_a_warning_until_the_kernel_faults),
        ENGINE_TEST(a_kernel_that_finished_is_not_blamed),
        ENGINE_TEST(what_may_be_a_number_or_padding_is_named_only_at_a_fault),
        ENGINE_TEST(an_upload_is_judged_at_the_launch_that_reaches_it),
        ENGINE_TEST(a_patched_or_overwritten_pointer_is_forgotten),
        ENGINE_TEST(a_pointer_moves_with_a_copy_and_arrives_through_a_mapping),
        ENGINE_TEST(a_pointer_to_pinned_memory_is_no_mistake),
    };
    return cmocka_run_group_tests_name("launches", tests, NULL, NULL);
}
