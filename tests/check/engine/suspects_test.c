/* What a kernel can reach through a struct: whether it is reported, when, and in what words. */
#include "steps.h"

#include <stdlib.h>
#include <string.h>

#define HEAP ((uintptr_t)0x550000000000)

static uintptr_t words[4];

/* Into a new block at DEVICE_A. */
static void upload_words(uintptr_t first, uintptr_t second, uintptr_t third)
{
    if (host_block_at((uintptr_t)words).kind == HOST_UNKNOWN)
        fake_host(HOST_STACK, words, sizeof words);
    memcpy(words, (uintptr_t[]){first, second, third, 0}, sizeof words);
    allocate(at(DEVICE_A), sizeof words);
    upload(at(DEVICE_A), words, sizeof words);
}

static void upload_host_pointer(void)
{
    upload_words(0, fake_host(HOST_HEAP, (void *)HEAP, 64), 0);
}

static void where_faults_are_seen_a_host_pointer_waits_for_one(void **state)
{
    (void)state;
    fake.launch.faults_are_seen = true;
    upload_host_pointer();
    launch_pointer(DEVICE_A, 0);
    launch_struct(words, sizeof words);
    note_all_done();
    fake.line = 4;
    launch_pointer(DEVICE_A, 0);
    expect_clean();
    note_fault("gpuWait", "illegal address");
    expect_finding("error host-pointer-on-device", "@4 launched here");
}

static void a_captured_kernel_may_fault_at_any_later_time(void **state)
{
    (void)state;
    fake.launch = (launch){.faults_are_seen = true, .is_captured = true};
    upload_host_pointer();
    launch_pointer(DEVICE_A, 0);
    note_all_done();
    note_fault("gpuWait", "illegal address");
    expect_finding("error host-pointer-on-device", "argument 0 of scale");
}

static void any_kernel_can_reach_a_global_block(void **state)
{
    (void)state;
    upload_host_pointer();
    allocate_as((allocation){.start = at(DEVICE_B), .size = sizeof words, .is_global = true});
    upload(at(DEVICE_B), words, sizeof words);
    note_fault("gpuWait", "illegal address");
    expect_finding("error host-pointer-on-device", "a device variable leads to");
}

static bool follows_nothing(const launch *wanted, size_t index)
{
    (void)wanted, (void)index;
    return false;
}

static void a_kernel_that_cannot_follow_a_stored_pointer_gets_no_warning(void **state)
{
    (void)state;
    fake.launch.may_follow = follows_nothing;
    upload_host_pointer();
    launch_pointer(DEVICE_A, 0);
    launch_struct(words, sizeof words);
    const uintptr_t host = HEAP;
    launch_struct(&host, sizeof host);
    expect_clean();
    launch_with(&(argument){ARGUMENT_POINTERS, &host, sizeof host}, 1, 0);
    expect_finding("warning host-pointer-on-device", "holds a pointer");
}

static void expect_container(uintptr_t first, uintptr_t second, uintptr_t third)
{
    upload_words(first, second, third);
    launch_pointer(DEVICE_A, 0);
    expect_finding("warning host-pointer-on-device",
                   "container cannot be copied by bytes: ferry::send");
}

static void containers_and_vtables_are_known_by_their_shape(void **state)
{
    (void)state;
    fake_host(HOST_HEAP, (void *)HEAP, 64);
    expect_container(HEAP, HEAP + 24, HEAP + 64);
    expect_container(HEAP, 20, 63);
    expect_container((uintptr_t)&words[2], 1, 'a');
    expect_container(65, 20, HEAP);

    fake.vtable = fake_host(HOST_STATIC, (void *)(HEAP + 4096), 64) + 16;
    upload_words(fake.vtable, 0, 0);
    launch_pointer(DEVICE_A, 0);
    expect_finding("warning host-pointer-on-device", "ferry::send, in ferry.hpp, gives it the");
    upload_words(HEAP, 20, 20);
    launch_pointer(DEVICE_A, 0);
    expect_finding("warning host-pointer-on-device", "a pointer to host heap memory");
}

static void a_handle_is_no_pointer_on_any_device(void **state)
{
    (void)state;
    fake.launch.reaches_pageable = true;
    allocate(in(HEAP, 0), 64);
    upload_words(HEAP, 4, 0);
    launch_pointer(DEVICE_A, 0);
    expect_finding("warning handle-in-struct", "leads to the handle");
    launch_struct(words, sizeof words);
    expect_finding("warning handle-in-struct", "holds the handle");
}

static void a_link_dangles_from_a_free_until_it_is_replaced(void **state)
{
    (void)state;
    fake.launch.faults_are_seen = true;
    allocate(at(DEVICE_B), 64);
    upload_words(fake_host(HOST_HEAP, (void *)HEAP, 64), DEVICE_B + 8, 0);
    launch_pointer(DEVICE_A, 0);
    fake.line = 3;
    release(at(DEVICE_B));
    expect_clean();
    launch_pointer(DEVICE_A, 0);
    expect_finding("warning use-after-free", "@3 freed by gpuFree");
    fill((region){.start = at(DEVICE_A + 8), .width = 8});
    launch_pointer(DEVICE_A, 0);
    expect_clean();

    upload_words(0, DEVICE_B, 0);
    launch_pointer(DEVICE_A, 0);
    expect_finding("warning use-after-free", "at offset 8 of an uploaded block");
    allocate(at(DEVICE_B), 64);
    launch_pointer(DEVICE_A, 0);
    expect_clean();
}

static void a_pointer_left_over_from_another_kernel_is_only_counted(void **state)
{
    (void)state;
    allocate(at(DEVICE_B), 64);
    upload_words(0, DEVICE_B, 0);
    launch_pointer(DEVICE_A, 0);
    launch_struct(words, sizeof words);
    release(at(DEVICE_B));
    launch_struct(words, sizeof words);
    expect_finding("warning use-after-free", "holds a pointer to freed memory");
    note_all_done();

    fake.launch.kernel = "finish";
    launch_pointer(DEVICE_A, 0);
    launch_struct(words, sizeof words);
    expect_clean();
    assert_int_equal(fake.unchecked[UNCHECKED_FREED_POINTER], 2);
    note_fault("gpuWait", "illegal address");
    expect_finding("error use-after-free", "argument 0 of finish");
}

static void an_end_pointer_does_not_dangle(void **state)
{
    (void)state;
    allocate(at(DEVICE_B), 512);
    allocate(at(DEVICE_B + 512), 512);
    upload_words(DEVICE_B, DEVICE_B + 512, DEVICE_B + 512);
    release(at(DEVICE_B + 512));
    launch_pointer(DEVICE_A, 0);
    launch_struct(words, sizeof words);
    expect_clean();
}

static void an_unmapped_address_may_be_a_base(void **state)
{
    (void)state;
    allocate_as((allocation){.start = at(DEVICE_B), .size = 64, .is_virtual = true});
    upload_words(DEVICE_B, 0, 0);
    release(at(DEVICE_B));
    launch_pointer(DEVICE_B, 0);
    launch_pointer(DEVICE_A, 0);
    expect_clean();
    fill((region){.start = at(DEVICE_B), .width = 8});
    expect_finding("error use-after-free", "the destination");
    note_fault("gpuWait", "illegal address");
    expect_finding("error use-after-free", "launched here: argument 0");
}

enum { BLOCKS = 6, NO_LINK = BLOCKS };

/* The naive model: each block holds at most one link. */
typedef struct model {
    unsigned link[BLOCKS];
    bool is_freed[BLOCKS];
} model;

static place place_of(unsigned block)
{
    return at(DEVICE_B + (uintptr_t)block * 4096);
}

static bool reaches_freed(const model *m, unsigned block)
{
    for (unsigned steps = 0; steps < BLOCKS && block != NO_LINK; steps++, block = m->link[block])
        if (m->is_freed[block])
            return true;
    return false;
}

static void step(model *m, unsigned action, unsigned block, unsigned other)
{
    if (action == 0) {
        release(place_of(block));
        m->is_freed[block] = true;
    } else if (action == 1) {
        fill((region){.start = place_of(block), .width = 8});
        m->link[block] = NO_LINK;
    } else if (action == 2 && !m->is_freed[other] && other != block) {
        copy(place_of(block), SIDE_DEVICE, place_of(other), SIDE_DEVICE, 8);
        m->link[block] = m->link[other];
    } else {
        words[0] = place_of(other).at;
        upload(place_of(block), words, 8);
        m->link[block] = other == block ? NO_LINK : other;
    }
}

static void random_links_dangle_as_in_the_model(void **state)
{
    size_t launches = 0, warnings = 0;
    for (unsigned round = 0, seed = 1; round < 500; round++) {
        start_afresh(state);
        fake_host(HOST_STACK, words, sizeof words);
        model m = {0};
        for (unsigned block = 0; block < BLOCKS; block++) {
            allocate(place_of(block), 64);
            m.link[block] = NO_LINK;
        }
        for (unsigned i = 0; i < 40; i++) {
            const unsigned random = (unsigned)rand_r(&seed), block = random % BLOCKS;
            const unsigned action = random / BLOCKS % 16, other = random / BLOCKS / 16 % BLOCKS;
            if (m.is_freed[block])
                continue;
            if (action < 8) {
                step(&m, action, block, other);
                continue;
            }
            launch_pointer(place_of(block).at, 0);
            assert_int_equal(fake.findings, reaches_freed(&m, block));
            launches++;
            warnings += fake.findings;
            take_output();
        }
    }
    assert_in_range(warnings, launches / 20, launches / 2);
}

int suspects_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(where_faults_are_seen_a_host_pointer_waits_for_one),
        ENGINE_TEST(a_captured_kernel_may_fault_at_any_later_time),
        ENGINE_TEST(any_kernel_can_reach_a_global_block),
        ENGINE_TEST(a_kernel_that_cannot_follow_a_stored_pointer_gets_no_warning),
        ENGINE_TEST(containers_and_vtables_are_known_by_their_shape),
        ENGINE_TEST(a_handle_is_no_pointer_on_any_device),
        ENGINE_TEST(a_link_dangles_from_a_free_until_it_is_replaced),
        ENGINE_TEST(a_pointer_left_over_from_another_kernel_is_only_counted),
        ENGINE_TEST(an_end_pointer_does_not_dangle),
        ENGINE_TEST(an_unmapped_address_may_be_a_base),
        ENGINE_TEST(random_links_dangle_as_in_the_model),
    };
    return cmocka_run_group_tests_name("suspects", tests, NULL, NULL);
}
