#include "steps.h"

#include <stdlib.h>

enum { QUEUES = 4, MARKERS = 3, BLOCKS = 3, MAX_WORK = 64, ROUNDS = 2000 };

/* The naive model: each launch is a bit, and everything is a set of launches. */
typedef struct model {
    uint64_t behind_queue[QUEUES], behind_marker[MARKERS], users[BLOCKS], done;
    unsigned launches, seed;
    size_t right_frees, wrong_frees;
} model;

static unsigned pick(model *m, unsigned count)
{
    return (unsigned)rand_r(&m->seed) % count;
}

static uintptr_t address_of(unsigned block)
{
    return DEVICE_A + (uintptr_t)block * 4096;
}

static void free_and_compare(model *m, unsigned block, unsigned queue)
{
    bool on_queue = pick(m, 2);
    check_free("gpuFree", at(address_of(block)), &device_family,
               on_queue ? FREE_ON_QUEUE : FREE_AT_ONCE, queue);
    if (m->users[block] & ~m->done & ~(on_queue ? m->behind_queue[queue] : 0)) {
        expect_finding("error freed-while-in-flight", "gpuLaunch");
        m->wrong_frees++;
    } else {
        expect_clean();
        m->right_frees += m->users[block] != 0;
    }
    m->users[block] = 0;
    allocate(at(address_of(block)), 64);
}

static void step(model *m)
{
    unsigned queue = pick(m, QUEUES), other = pick(m, QUEUES);
    unsigned marker = pick(m, MARKERS), block = pick(m, BLOCKS);
    switch (pick(m, 8)) {
    case 0:
        note_marker(marker, queue);
        m->behind_marker[marker] = m->behind_queue[queue];
        break;
    case 1:
        note_queue_awaits_marker(queue, marker);
        m->behind_queue[queue] |= m->behind_marker[marker];
        break;
    case 2:
        note_queue_awaits_queue(queue, other);
        m->behind_queue[queue] |= m->behind_queue[other];
        break;
    case 3:
        note_marker_done(marker);
        m->done |= m->behind_marker[marker];
        break;
    case 4:
        note_queue_done(queue);
        m->done |= m->behind_queue[queue];
        break;
    case 5:
        free_and_compare(m, block, queue);
        break;
    default:
        launch_pointer(address_of(block), queue);
        m->users[block] |= UINT64_C(1) << m->launches;
        m->behind_queue[queue] |= UINT64_C(1) << m->launches++;
    }
}

static void random_programs_agree_with_the_model(void **state)
{
    size_t right_frees = 0, wrong_frees = 0;
    for (unsigned seed = 1; seed <= ROUNDS; seed++) {
        start_afresh(state);
        model m = {.seed = seed};
        for (unsigned block = 0; block < BLOCKS; block++)
            allocate(at(address_of(block)), 64);
        while (m.launches < MAX_WORK)
            step(&m);
        right_frees += m.right_frees;
        wrong_frees += m.wrong_frees;
    }
    assert_true(right_frees > ROUNDS && wrong_frees > ROUNDS);
}

static void a_forgotten_marker_or_queue_invents_no_error(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    allocate(at(DEVICE_B), 64);
    launch_pointer(DEVICE_A, 1);
    for (marker_id marker = 0; marker < 20000; marker++)
        note_marker(marker, 1);
    note_queue_awaits_marker(2, 0);
    release_on(DEVICE_A, 2);

    launch_pointer(DEVICE_B, 1);
    note_queue_awaits_queue(2, 1);
    for (queue_id queue = 3; queue < 500; queue++)
        note_queue_awaits_queue(queue, queue + 1);
    release_on(DEVICE_B, 2);
    expect_clean();
}

static void a_free_behind_a_gate_may_come_after_any_work(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 64);
    launch_pointer(DEVICE_A, 1);
    note_gate(9);
    note_queue_awaits_marker(2, 9);
    release_on(DEVICE_A, 2);
    launch_pointer(DEVICE_A, 1);
    engine_exit();
    expect_clean();
    assert_int_equal(fake.unchecked[UNCHECKED_ORDER], 1);
}

static void with_unseen_commands_any_wait_will_do_but_not_none(void **state)
{
    (void)state;
    note_unseen_commands(false);
    allocate(at(DEVICE_A), 64);
    allocate(at(DEVICE_B), 64);
    launch_pointer(DEVICE_A, 1);
    launch_pointer(DEVICE_B, 1);
    check_free("gpuFree", at(DEVICE_A), &device_family, FREE_AT_ONCE, 0);
    expect_finding("error freed-while-in-flight", "gpuLaunch");
    note_marker_done(9);
    check_free("gpuFree", at(DEVICE_B), &device_family, FREE_AT_ONCE, 0);
    expect_clean();
}

int order_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(random_programs_agree_with_the_model),
        ENGINE_TEST(a_forgotten_marker_or_queue_invents_no_error),
        ENGINE_TEST(a_free_behind_a_gate_may_come_after_any_work),
        ENGINE_TEST(with_unseen_commands_any_wait_will_do_but_not_none),
    };
    return cmocka_run_group_tests_name("order", tests, NULL, NULL);
}
