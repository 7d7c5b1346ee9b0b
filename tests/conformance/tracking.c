/* ferry_pull_changes. */
#include "conformance/run.h"
#include "conformance/shapes.h"

#include <stdlib.h>

#define TRACK(roots, type, count) SEND_WITH(roots, type, count, .track_changes = 1)

TEST(it_needs_tracking_which_takes_a_second_copy)
{
    struct run run = make_run(MANY);
    ferry_mirror *plain = SEND(&run, run);
    kernel_set_int(plain, &run.both, 5);
    assert_status(ferry_pull_changes(plain), FERRY_ERROR_ARGUMENT);
    assert_error_mentions("track_changes");
    assert_ok(ferry_pull(plain));
    assert_int_equal(run.both, 5);
    const size_t returning = sizeof(int[2][MANY]);
    assert_in_range(ferry_mirror_footprint(TRACK(&run, run, 1)).device_bytes -
                        ferry_mirror_footprint(plain).device_bytes,
                    returning, returning + 4 * KIB);
    assert_status(ferry_pull_changes(NULL), FERRY_ERROR_ARGUMENT);
}

TEST(only_changed_units_are_written_or_moved)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = TRACK(&run, run, 1);
        kernel_set_int(mirror, &run.state[0], 10);
        kernel_set_int(mirror, &run.state[count - 1], 11);
        kernel_set_int(mirror, &run.answers[1], 12);
        kernel_set_int(mirror, &run.queries[0], 13);
        kernel_set_int(mirror, &run.step, 14);
        kernel_set_int(mirror, &run.total, 15);
        run.state[1] = run.both = run.answers[1] = 9;
        run.particles->next = NULL;
        assert_ok(ferry_pull_changes(mirror));
        assert_in_range(moved_by(mirror), 1, KIB);
        assert_true(run.state[0] == 10 && run.state[1] == 9 && run.state[count - 1] == 11);
        assert_true(run.answers[0] == 77 && run.answers[1] == 12 && run.total == 15);
        assert_true(run.queries[0] == 3 && run.step == 1 && run.both == 9 && !run.particles->next);

        run.state[0] = run.total = 0;
        assert_ok(ferry_pull_changes(mirror));
        assert_true(run.state[0] == 0 && run.total == 0);
    }
}

/* Some pairs of ints look like links, as offsets or as addresses. */
TEST(units_are_apart_even_if_their_word_looks_like_a_link)
{
    FOR_FEW_AND_MANY (count) {
        struct vector vector = {make_ints(count, 0), (int64_t)count};
        ferry_mirror *mirror = TRACK(&vector, vector, 1);
        const uint64_t link = kernel_word(mirror, &vector.items);
        vector.items[1] = (int)(link >> 32);
        assert_ok(ferry_push_values(mirror));
        kernel_set_int(mirror, &vector.items[0], (int)link);
        vector.items[1] = -1;
        assert_ok(ferry_pull_changes(mirror));
        assert_true(vector.items[0] == (int)link && vector.items[1] == -1);
    }
}

TEST(bytes_beside_an_array_are_not_its_units)
{
    for (size_t size = 1; size < 20000; size = 3 * size + 2) {
        char *bytes = (char *)test_pages(32 * KIB) + 5;
        struct blob blob = {bytes, size};
        ferry_mirror *mirror = TRACK(&blob, blob, 1);
        kernel_write(mirror, bytes, "a", 1);
        kernel_write(mirror, bytes + size - 1, "a", 1);
        bytes[-1] = bytes[size] = 'h';
        assert_ok(ferry_pull_changes(mirror));
        assert_true(bytes[0] == 'a' && bytes[size - 1] == 'a' && bytes[-1] == 'h' &&
                    bytes[size] == 'h');
        assert_ok(ferry_pull(mirror));
    }
}

TEST(a_clash_writes_nothing_and_loses_nothing)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        struct node *nodes = run.particles;
        ferry_mirror *mirror = TRACK(&run, run, 1);
        kernel_set_int(mirror, &run.answers[0], 10);
        kernel_set_int(mirror, &run.state[3], 11);
        kernel_relink(mirror, &nodes[2].next, &nodes[0]);
        run.state[3] = 4 + (1 << 24); /* another byte of the unit */
        assert_status(ferry_pull_changes(mirror), FERRY_ERROR_HOST_CHANGED);
        assert_error_mentions("r->state");
        run.state[3] = 11;
        nodes[2].next = &nodes[1];
        assert_status(ferry_pull_changes(mirror), FERRY_ERROR_HOST_CHANGED);
        assert_true(run.answers[0] == 77 && nodes[2].next == &nodes[1]);
        nodes[2].next = &nodes[0];
        assert_ok(ferry_pull_changes(mirror));
        assert_int_equal(run.answers[0], 10);
        kernel_set_int(mirror, &run.state[3], 12);
        assert_ok(ferry_pull(mirror));
    }
}

TEST(new_shapes_come_back)
{
    static char text[] = "text";
    struct variant pair[] = {{NUMBER, .as.number = 2.5}, {TEXT, .as.text = text}};
    ferry_mirror *mirror = TRACK(pair, variant, 2);
    kernel_swap(mirror, &pair[0], &pair[1], sizeof *pair);
    pair[0].serial = 7;
    assert_ok(ferry_pull_changes(mirror));
    assert_true(pair[0].as.text == text && pair[1].as.number == 2.5 && pair[0].serial == 7);
}

struct finder {
    struct node *nodes, *found;
};

FERRY_TYPE(finder, struct finder, f)
{
    FERRY_ONE(f->nodes, node);
    FERRY_OUT(f->found);
}

TEST(out_slots_and_stray_links_are_as_in_a_pull)
{
    struct finder finder = {make_list(3), NULL};
    ferry_mirror *mirror = TRACK(&finder, finder, 1);
    for (size_t i = 0; i < 3; i++) {
        kernel_relink(mirror, &finder.found, &finder.nodes[i]);
        assert_ok(ferry_pull_changes(mirror));
        assert_ptr_equal(finder.found, &finder.nodes[i]);
    }
    kernel_set_word(mirror, &finder.nodes->next, kernel_word_for_outside(mirror));
    kernel_set_int(mirror, &finder.nodes->value, 5);
    assert_status(ferry_pull_changes(mirror), FERRY_ERROR_STRAY_LINK);
    assert_true(finder.nodes->next == &finder.nodes[1] && finder.nodes->value == 5);
}

TEST(two_mirrors_merge_their_shares_step_after_step)
{
    struct parent halves[2] = {{0}};
    struct parent root = {2, .children = {&halves[0], &halves[1]}, .list = make_list(LONG_LIST)};
    ferry_mirror *mirrors[] = {TRACK(&root, parent, 1), TRACK(&root, parent, 1)};
    for (int step = 0; step < 4; step++) {
        for (size_t i = 0; i < 2; i++) {
            kernel_relink(mirrors[i], &halves[i].children[step], &root);
            kernel_set_int(mirrors[i], &halves[i].count, step + 1);
            kernel_set_int(mirrors[i], &root.list[i].value, 10 + step);
            kernel_set_int(mirrors[i], &root.value, step);
        }
        for (size_t i = 0; i < 2; i++)
            assert_ok(ferry_pull_changes(mirrors[i]));
        for (size_t i = 0; i < 2; i++) {
            assert_true(halves[i].count == step + 1 && halves[i].children[step] == &root);
            assert_int_equal(root.list[i].value, 10 + step);
            assert_ok(step % 2 ? ferry_push(mirrors[i]) : FERRY_OK);
        }
    }
}

TEST(every_other_transfer_is_a_fresh_start)
{
    FOR_FEW_AND_MANY (count) {
        struct vector vector = {make_ints(count, 0), (int64_t)count};
        int *item = &vector.items[3];
        ferry_mirror *mirror = TRACK(&vector, vector, 1);
        for (int way = 0; way < 5; way++) {
            kernel_set_int(mirror, item, 10 + way);
            assert_ok(way == 0   ? ferry_pull(mirror)
                      : way == 1 ? ferry_pull_range(mirror, item, sizeof *item)
                      : way == 2 ? ferry_push_range(mirror, item, sizeof *item)
                      : way == 3 ? ferry_push_values(mirror)
                                 : ferry_push(mirror));
            *item = -1;
            assert_ok(ferry_pull_changes(mirror));
            assert_int_equal(*item, -1);
            *item = 0;
            assert_ok(ferry_push_range(mirror, item, sizeof *item));
        }
    }
}

TEST(everything_may_change)
{
    const size_t count = test_scaled(ROOM);
    struct vector vector = {make_ints(count, 0), (int64_t)count};
    ferry_mirror *mirror = SEND_WITH(&vector, vector, 1, .threads = 4, .track_changes = 1);
    int *values = make_ints(0, 0);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)(i % 4 == 1 ? 0 : i / 8);
    kernel_write(mirror, vector.items, values, count * sizeof(int));
    assert_ok(ferry_pull_changes(mirror));
    assert_memory_equal(vector.items, values, count * sizeof(int));
    kernel_write(mirror, vector.items, values + 1, count * sizeof(int));
    assert_ok(ferry_pull(mirror));
}

struct owner {
    struct vector rows[2];
};

FERRY_TYPE(owner, struct owner, o)
{
    FERRY_INCLUDE(o->rows, vector, 2);
}

TEST(an_array_that_a_kernel_let_go_may_be_freed)
{
    struct owner owner = {{{calloc(ROOM, sizeof(int)), ROOM}, {make_ints(2, 0), 2}}};
    int *doomed = owner.rows[0].items;
    ferry_mirror *mirror = TRACK(&owner, owner, 1);
    kernel_relink(mirror, &owner.rows[0].items, NULL);
    assert_ok(ferry_pull_changes(mirror));
    free(doomed);
    kernel_swap(mirror, &owner.rows[0], &owner.rows[1], sizeof *owner.rows);
    assert_ok(ferry_pull_changes(mirror));
    kernel_swap(mirror, &owner.rows[0], &owner.rows[1], sizeof *owner.rows);
    assert_ok(ferry_pull(mirror));
    assert_true(!owner.rows[0].items && owner.rows[1].count == 2);
}

TOPIC(tracking, CASE(it_needs_tracking_which_takes_a_second_copy),
      CASE(only_changed_units_are_written_or_moved),
      CASE(units_are_apart_even_if_their_word_looks_like_a_link),
      CASE(bytes_beside_an_array_are_not_its_units), CASE(a_clash_writes_nothing_and_loses_nothing),
      CASE(new_shapes_come_back), CASE(out_slots_and_stray_links_are_as_in_a_pull),
      CASE(two_mirrors_merge_their_shares_step_after_step),
      CASE(every_other_transfer_is_a_fresh_start), CASE(everything_may_change),
      CASE(an_array_that_a_kernel_let_go_may_be_freed))
