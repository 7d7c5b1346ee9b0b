/* Several constants in one mirror: each line's stays while the others change. */
#include "conformance/run.h"

struct lookup {
    struct node *tree, *entry, *shared;
    int *batch, *table, *table_end, *state;
    size_t batch_count, table_count, state_count;
};

FERRY_TYPE(lookup, struct lookup, l)
{
    FERRY_CONSTANT
    {
        FERRY_ARRAY(l->batch, l->batch_count);
        FERRY_ONE(l->tree, node);
        FERRY_ONE(l->entry, node);
        FERRY_ARRAY(l->table, l->table_count);
    }
    FERRY_INSIDE(l->table_end);
    FERRY_ONE(l->shared, node);
    FERRY_ARRAY(l->state, l->state_count);
}

static struct lookup make_lookup(void)
{
    return (struct lookup){make_list(MESH_NODES), .batch = make_ints(FEW, 1),
                           .table = make_ints(ROOM, 2), .batch_count = FEW, .table_count = ROOM};
}

static void protect_table(const struct lookup *lookup)
{
    assert_true(host_protect(lookup->table - 4, ROOM * sizeof(int), HOST_NO_ACCESS));
}

static void assert_has_tree_and_table(const ferry_mirror *mirror, const struct lookup *lookup)
{
    assert_int_equal(read_target(mirror, &lookup->table, lookup->table_count - 1), 2);
    assert_linked(mirror, lookup->tree);
    assert_ptr_equal(kernel_link(mirror, &lookup->tree[9].next),
                     on_device(mirror, &lookup->tree[10]));
}

TEST(a_new_batch_goes_up_alone_and_once)
{
    FOR_FEW_AND_MANY (most) {
        struct lookup lookup = make_lookup();
        int *const batches[] = {make_ints(most, 3), make_ints(most, 4)};
        ferry_mirror *mirror = SEND(&lookup, lookup);
        const size_t first_size = ferry_mirror_footprint(mirror).device_bytes;
        protect_table(&lookup);
        assert_true(host_protect(lookup.tree, MESH_NODES * sizeof *lookup.tree, HOST_NO_ACCESS));
        for (size_t step = 0; step < 12; step++) {
            lookup.batch = batches[step / 2 % 2];
            lookup.batch_count = most / (1 + step % 3);
            assert_ok(ferry_push(mirror));
            assert_in_range(moved_by(mirror), 1, lookup.batch_count * sizeof(int) + 2 * KIB);
            assert_int_equal(read_target(mirror, &lookup.batch, 0), lookup.batch[0]);
            assert_ok(ferry_push(mirror));
            assert_in_range(moved_by(mirror), 1, KIB);
            assert_has_tree_and_table(mirror, &lookup);
            assert_ok(ferry_pull(mirror));
        }
        assert_in_range(ferry_mirror_footprint(mirror).device_bytes, 1,
                        first_size + most * sizeof(int) + 2 * KIB);
    }
}

TEST(constants_that_take_turns_to_change_reuse_their_room)
{
    struct lookup lookup = make_lookup();
    lookup.batch_count = lookup.table_count = MANY;
    ferry_mirror *mirror = SEND(&lookup, lookup);
    const size_t first_size = ferry_mirror_footprint(mirror).device_bytes;
    for (size_t step = 0; step < 30; step++) {
        *(step % 2 ? &lookup.batch_count : &lookup.table_count) = MANY + step % 5 * 1000 + step;
        assert_ok(ferry_push(mirror));
        assert_has_tree_and_table(mirror, &lookup);
        assert_int_equal(read_target(mirror, &lookup.batch, 0), 1);
        assert_in_range(ferry_mirror_footprint(mirror).device_bytes, 1, 2 * first_size);
    }
}

TEST(lines_that_share_objects_keep_sharing_them)
{
    for (int way = 0; way < 2; way++) {
        struct lookup lookup = make_lookup();
        struct node **second = way ? &lookup.shared : &lookup.entry;
        ferry_mirror *mirror = SEND(&lookup, lookup);
        protect_table(&lookup);
        for (size_t i = 10; i < 13; i++) {
            *second = &lookup.tree[i];
            assert_ok(ferry_push(mirror));
            assert_ptr_equal(kernel_link(mirror, second),
                             kernel_link(mirror, &lookup.tree[i - 1].next));
            assert_has_tree_and_table(mirror, &lookup);
        }
    }
}

/* ---- Cursors --------------------------------------------------------------------------------- */

struct hook {
    int *to;
};

struct hooked {
    struct hook *hook;
    int *items, *table;
};

FERRY_TYPE(hook, struct hook, h)
{
    FERRY_INSIDE(h->to);
}

FERRY_TYPE(hooked, struct hooked, h)
{
    FERRY_CONSTANT
    {
        FERRY_ONE(h->hook, hook);
        FERRY_ARRAY(h->items, 4);
        FERRY_ARRAY(h->table, MANY);
    }
}

/* The second target is also just past the hook. */
TEST(a_constant_may_point_inside_another_lines)
{
    for (size_t way = 0; way < 2; way++) {
        struct hook *hook = test_pages(KIB);
        int *items = (int *)(hook + 1);
        hook->to = way ? items : items + 2;
        struct hooked hooked = {hook, items, make_ints(MANY, 2)};
        ferry_mirror *mirror = SEND(&hooked, hooked);
        assert_ptr_equal(kernel_link(mirror, &hook->to),
                         kernel_link(mirror, &hooked.items) + (way ? 0 : 2 * sizeof *items));
        assert_ok(ferry_push(mirror));
        assert_in_range(moved_by(mirror), 1, KIB);
    }
}

static void assert_spans_table(const ferry_mirror *mirror, const struct lookup *lookup)
{
    assert_ptr_equal(kernel_link(mirror, &lookup->table_end),
                     kernel_link(mirror, &lookup->table) + lookup->table_count * sizeof(int));
}

TEST(the_end_of_a_constant_stays_that_beside_any_neighbour)
{
    /* The two meet within a word, between words, between cells, and as large arrays. */
    const size_t counts[] = {FEW, FEW + 1, 124, MANY};
    for (size_t way = 0; way < 24; way++) {
        const size_t count = counts[way % 4];
        int *ints = make_ints(2 * count, 2);
        struct lookup lookup = {.table = ints, .table_end = ints, .table_count = count};
        *(way / 4 % 2 ? &lookup.batch : &lookup.state) = ints + count;
        lookup.batch_count = lookup.state_count = count;
        ferry_mirror *mirror = SEND(&lookup, lookup);
        kernel_set_link(mirror, &lookup.table_end, on_device(mirror, ints) + count * sizeof *ints);
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(lookup.table_end, ints + count);
        if (way / 8 > 0) {
            assert_status(way / 8 == 1 ? ferry_push_values(mirror)
                                       : ferry_push_range(mirror, &lookup, sizeof lookup),
                          FERRY_ERROR_STRAY_LINK);
            assert_error_mentions("l->table_end");
        }
        assert_ok(ferry_push(mirror));
        assert_spans_table(mirror, &lookup);
        assert_ok(ferry_push_values(mirror));
        assert_spans_table(mirror, &lookup);
    }
}

/* ---- More lines than layers ------------------------------------------------------------------ */

enum { LINES = 20 };

struct shelves {
    int *rows[LINES];
};

FERRY_TYPE(shelves, struct shelves, s)
{
    FERRY_CONSTANT
    {
        for (size_t i = 0; i < LINES; i++)
            FERRY_ARRAY(s->rows[i], FEW);
    }
}

TEST(the_fields_that_one_line_names_stay_each_by_itself)
{
    struct shelves shelves = {{make_ints(FEW, 1), make_ints(FEW, 2)}};
    ferry_mirror *mirror = SEND(&shelves, shelves);
    assert_true(host_protect(shelves.rows[0] - 4, ROOM * sizeof(int), HOST_NO_ACCESS));
    shelves.rows[1] = make_ints(FEW, 3);
    assert_ok(ferry_push(mirror));
    assert_int_equal(read_target(mirror, &shelves.rows[0], 0), 1);
    assert_int_equal(read_target(mirror, &shelves.rows[1], 0), 3);
}

TEST(any_of_many_lines_may_change)
{
    int *ints = make_ints(0, 0);
    struct shelves shelves = {0};
    ferry_mirror *mirror = SEND(&shelves, shelves);
    for (size_t step = 0; step < 2 * (size_t)LINES; step++) {
        shelves.rows[step * 7 % LINES] = ints + 10 * step;
        ints[10 * step] = (int)step + 1;
        assert_ok(ferry_push(mirror));
        for (size_t i = 0; i < LINES; i++)
            if (shelves.rows[i])
                assert_int_equal(read_target(mirror, &shelves.rows[i], 0), *shelves.rows[i]);
    }
}

TOPIC(constants, CASE(a_new_batch_goes_up_alone_and_once),
      CASE(constants_that_take_turns_to_change_reuse_their_room),
      CASE(lines_that_share_objects_keep_sharing_them),
      CASE(a_constant_may_point_inside_another_lines),
      CASE(the_end_of_a_constant_stays_that_beside_any_neighbour),
      CASE(the_fields_that_one_line_names_stay_each_by_itself), CASE(any_of_many_lines_may_change))
