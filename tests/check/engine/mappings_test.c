#include "steps.h"

#include <stdlib.h>

enum { GATE = 7, UNMAPPED = 8, IO = 1 };

static char heap[64];

static void only_the_mapped_part_is_closed_to_the_device(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    allocate_as((allocation){.start = in(2, 0), .size = 32, .parent = in(1, 0)});
    allocate_as((allocation){.start = in(3, 0), .size = 32, .parent = in(1, 32)});
    fake.line = 7;
    note_mapped("map", in(3, 0), 8, (uintptr_t)heap, true, 0);
    launch_object(2);
    expect_clean();
    launch_object(1);
    expect_finding("error used-while-mapped", "@7 mapped by map");
    check_unmap("unmap", in(3, 0), (uintptr_t)heap, 0);
    note_mapped("map", in(1, 0), 8, (uintptr_t)heap, false, 0);
    launch_object(1);
    expect_clean();
    fill((region){.start = in(2, 0), .width = 8});
    expect_finding("error used-while-mapped", "for reading");
    check_unmap("unmap", in(1, 0), (uintptr_t)heap + 1, 0);
    expect_finding("error invalid-unmap", "not mapped");
}

static void map_on(queue_id queue, place start, size_t size)
{
    note_mapped("map", start, size, (uintptr_t)heap, true, queue);
}

static void unmap_on(queue_id queue, place start)
{
    check_unmap("unmap", start, (uintptr_t)heap, queue);
}

static bool has_byte_within(const region *box, size_t start, size_t end)
{
    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++) {
            const size_t row = box->start.at + z * box->slice_pitch + y * box->row_pitch;
            if (row < end && start < row + box->width)
                return true;
        }
    return false;
}

static size_t from_one_to(unsigned *seed, size_t most)
{
    return 1 + (size_t)rand_r(seed) % most;
}

static void any_row_of_a_box_may_be_mapped_and_any_gap(void **state)
{
    enum { ROUNDS = 4000 };
    size_t overlaps = 0;
    for (unsigned round = 1, seed = 1; round <= ROUNDS; round++) {
        start_afresh(state);
        region box = {.start = in(1, from_one_to(&seed, 16))};
        box.width = from_one_to(&seed, 4);
        box.height = from_one_to(&seed, 4);
        box.depth = from_one_to(&seed, 3);
        box.row_pitch = box.width + from_one_to(&seed, 6) - 1;
        box.slice_pitch = box.row_pitch * (box.height + from_one_to(&seed, 2) - 1);
        const size_t start = from_one_to(&seed, 60), size = from_one_to(&seed, 6);
        allocate(in(1, 0), 256);
        note_mapped("map", in(1, start), size, (uintptr_t)heap, false, 0);
        fill(box);
        overlaps += fake.findings;
        assert_int_equal(fake.findings, has_byte_within(&box, start, start + size));
    }
    assert_in_range(overlaps, ROUNDS / 8, ROUNDS - ROUNDS / 8);
}

static void launch_behind_gate(void)
{
    note_gate(GATE);
    note_queue_awaits_marker(0, GATE);
    launch_object(1);
}

static void a_command_behind_a_gate_is_judged_when_that_opens(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    map_on(IO, in(1, 0), 64);
    launch_behind_gate();
    unmap_on(IO, in(1, 0));
    note_queue_done(IO);
    note_gate_opened(GATE);
    expect_clean();

    map_on(IO, in(1, 0), 64);
    fake.line = 5;
    launch_behind_gate();
    fake.line = 6;
    note_gate_opened(GATE);
    unmap_on(IO, in(1, 0));
    expect_finding("error used-while-mapped @5", "gpuLaunch was let run");
}

static void a_map_behind_a_gate_closes_nothing_yet(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    note_gate(GATE);
    note_queue_awaits_marker(IO, GATE);
    map_on(IO, in(1, 0), 64);
    launch_object(1);
    expect_clean();
    assert_int_equal(fake.unchecked[UNCHECKED_MAPPING], 1);
    note_gate_opened(GATE);
    launch_object(1);
    expect_finding("error used-while-mapped", "for writing");
}

static void a_command_must_wait_for_an_unmap_on_another_queue(void **state)
{
    (void)state;
    allocate(in(1, 0), 64);
    map_on(IO, in(1, 0), 64);
    unmap_on(IO, in(1, 0));
    note_marker(UNMAPPED, IO);
    launch_object(1);
    expect_finding("error used-while-mapped", "nothing waits for unmap");
    note_queue_awaits_marker(0, UNMAPPED);
    launch_object(1);
    expect_clean();
}

static void svm_is_closed_only_where_it_is_mapped(void **state)
{
    (void)state;
    allocate_as((allocation){.start = at(DEVICE_A), .size = 64, .kind = MEMORY_SHARED});
    map_on(0, at(DEVICE_A + 32), 16);
    launch_pointer(DEVICE_A, 0);
    launch_pointer(DEVICE_A + 48, 0);
    expect_clean();
    launch_pointer(DEVICE_A + 32, 0);
    expect_finding("error used-while-mapped", "argument 0");
    unmap_on(0, at(DEVICE_A + 32));
    map_on(0, at(DEVICE_A), 64);
    launch_pointer(DEVICE_A, 0);
    expect_finding("error used-while-mapped", "argument 0");
}

int mappings_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(only_the_mapped_part_is_closed_to_the_device),
        ENGINE_TEST(any_row_of_a_box_may_be_mapped_and_any_gap),
        ENGINE_TEST(a_command_behind_a_gate_is_judged_when_that_opens),
        ENGINE_TEST(a_map_behind_a_gate_closes_nothing_yet),
        ENGINE_TEST(a_command_must_wait_for_an_unmap_on_another_queue),
        ENGINE_TEST(svm_is_closed_only_where_it_is_mapped),
    };
    return cmocka_run_group_tests_name("mappings", tests, NULL, NULL);
}
