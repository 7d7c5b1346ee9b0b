/* What the host has done since the last transfer is never undone, and freed memory is left alone.
 */
#include "conformance/shapes.h"

#include <stdlib.h>

enum { MANY_INTS = 50000 };

TEST(a_refusal_names_the_object_and_the_cures)
{
    struct node *list = make_list(LONG_LIST);
    ferry_mirror *mirror = SEND(list, node);
    list[700].value ^= 1 << 16;
    kernel_set_int(mirror, &list[701].value, -1);
    assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
    char place[64];
    (void)snprintf(place, sizeof place, "offset 2 of the node at %p", (void *)&list[700]);
    const char *const words[] = {place, "Push", "direction", "ferry_pull_changes",
                                 "ferry_pull_overwriting"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_error_mentions(words[i]);
    list[700].value ^= 1 << 16;
    assert_ok(ferry_pull(mirror));
    assert_int_equal(list[701].value, -1);
}

TEST(every_changed_byte_is_noticed)
{
    const size_t sizes[] = {1, 29, 4099, 40001};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct blob blob = {(char *)test_pages(64 * KIB) + 3, sizes[i]};
        ferry_mirror *mirror = SEND(&blob, blob);
        for (size_t back = 1; back <= blob.size; back += 1 + back / 4) {
            char *byte = (char *)blob.bytes + blob.size - back;
            *byte = 1;
            assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
            assert_int_equal(*byte, 1);
            *byte = 0;
        }
        assert_ok(ferry_pull(mirror));
    }
}

/* So much is written as it arrives. */
TEST(a_large_refusal_takes_back_what_it_wrote)
{
    const size_t length = 17 * MIB / sizeof(struct node);
    struct node *list = make_list(length);
    ferry_mirror *mirror = SEND(list, node);
    const int first = list[0].value, middle = list[length / 2].value;
    kernel_set_int(mirror, &list[0].value, -1);
    kernel_set_int(mirror, &list[length / 2].value, -2);
    list[length - 1].value++;
    assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
    assert_true(list[0].value == first && list[length / 2].value == middle);
    list[length - 1].value--;
    assert_ok(ferry_pull(mirror));
    assert_true(list[0].value == -1 && list[length / 2].value == -2);
    assert_ok(ferry_pull(mirror));
}

TEST(sides_that_made_the_same_changes_agree)
{
    struct node *list = make_list(40);
    ferry_mirror *mirror = SEND(list, node);
    for (int i = 0; i < 38; i += 2) {
        list[i].value = -i;
        list[i].next = &list[i + 2];
        kernel_set_int(mirror, &list[i].value, -i);
        kernel_relink(mirror, &list[i].next, &list[i + 2]);
    }
    kernel_set_int(mirror, &list[39].value, 0);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(list[39].value, 0);
}

TEST(a_second_mirror_does_not_erase_the_firsts_result)
{
    struct node *list = make_list(2);
    ferry_mirror *first = SEND(list, node);
    ferry_mirror *second = SEND(list, node);
    kernel_set_int(first, &list[0].value, 10);
    kernel_set_int(second, &list[1].value, 11);
    assert_ok(ferry_pull(first));
    assert_status(ferry_pull(second), FERRY_ERROR_HOST_CHANGED);
    assert_ok(ferry_pull_range(second, &list[1].value, sizeof(int)));
    assert_true(list[0].value == 10 && list[1].value == 11);
}

TEST(a_shrunken_arrays_old_tail_is_not_written)
{
    for (int64_t count = 64; count <= MANY_INTS; count *= 25) {
        struct vector vector = {test_pages(MANY_INTS * sizeof(int)), count};
        int *tail = vector.items + count / 2;
        ferry_mirror *mirror = SEND(&vector, vector);
        kernel_set_int(mirror, tail + 1, 1);
        vector.count /= 2;
        *tail = 99;
        assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
        assert_true(tail[0] == 99 && tail[1] == 0);
    }
}

TEST(memory_that_is_gone_is_not_read)
{
    char *page = test_guarded_page();
    struct node head = {0, (void *)page};
    struct vector vector = {calloc(MANY_INTS, sizeof(int)), MANY_INTS};
    ferry_mirror *mirrors[] = {SEND(&head, node), SEND(&vector, vector)};
    assert_true(host_protect(page, host_page_size(), HOST_NO_ACCESS));
    free(vector.items);
    head.next = NULL;
    vector.items = NULL;
    for (size_t i = 0; i < COUNT_OF(mirrors); i++) {
        assert_status(ferry_pull(mirrors[i]), FERRY_ERROR_LINKS_CHANGED);
        assert_status(ferry_pull_overwriting(mirrors[i]), FERRY_ERROR_LINKS_CHANGED);
    }
    kernel_set_int(mirrors[0], &head.value, 5);
    assert_ok(ferry_pull_range(mirrors[0], &head.value, sizeof head.value));
    assert_int_equal(head.value, 5);
    assert_status(ferry_pull(mirrors[0]), FERRY_ERROR_LINKS_CHANGED);
}

/* ---- Objects that a kernel has unlinked ------------------------------------------------------ */

static ferry_status pull_after_an_edit(ferry_mirror *mirror)
{
    struct parent *root = ferry_on_host(mirror, ferry_root(mirror));
    root->list[5].value++;
    return ferry_pull_overwriting(mirror);
}

static ferry_status push_the_root(ferry_mirror *mirror)
{
    return ferry_push_range(mirror, ferry_on_host(mirror, ferry_root(mirror)),
                            sizeof(struct parent));
}

/* The kernel changes only a count, so the root's slot still leads to the child. */
static void unlink_free_and_call(size_t ballast, bool unmaps, ferry_status (*call)(ferry_mirror *))
{
    struct parent *child = host_map(host_page_size());
    struct parent root = {1, .children = {child}, .list = make_list(ballast)};
    ferry_mirror *mirror = MADE(ferry_send_with(test_device(), &root, parent, 1,
                                                &(ferry_send_options){.track_changes = 1}));
    kernel_set_int(mirror, &child->value, 5);
    kernel_set_int(mirror, &root.count, 0);
    assert_ok(ferry_pull(mirror));
    assert_true(root.children[0] == child && child->value == 5);

    const struct parent junk = *(struct parent *)memset(child, 0x6b, sizeof *child);
    assert_true(!unmaps || host_protect(child, host_page_size(), HOST_NO_ACCESS));
    kernel_set_int(mirror, &root.value, 6);
    kernel_relink(mirror, &root.list[8].next, root.list);
    assert_ok(call(mirror));
    assert_ok(ferry_pull(mirror));
    assert_true(unmaps || memcmp(child, &junk, sizeof junk) == 0);
    assert_ok(ferry_release(mirror));
    assert_true(host_unmap(child, host_page_size()));
}

TEST(an_unlinked_object_may_be_freed_before_any_call)
{
    ferry_status (*const calls[])(ferry_mirror *) = {
        ferry_pull,        ferry_pull_overwriting, pull_after_an_edit, ferry_pull_changes,
        ferry_push_values, push_the_root,          ferry_push};
    for (size_t i = 0; i < 4 * COUNT_OF(calls); i++)
        unlink_free_and_call(i % 2 ? LONG_LIST : 10, i / 2 % 2, calls[i / 4]);
}

/* The branches keep their links to the leaves, past their counts. */
TEST(an_object_with_links_to_what_has_left_may_be_freed)
{
    enum { WIDTH = 4, LENGTH = 200 }; /* all of it shares one checksum */
    struct parent branches[WIDTH] = {{0}}, leaves[WIDTH][WIDTH] = {{{0}}};
    struct parent root = {WIDTH, .list = make_list(LENGTH)};
    for (size_t i = 0; i < WIDTH; i++) {
        root.children[i] = &branches[i];
        for (; branches[i].count < WIDTH; branches[i].count++)
            branches[i].children[branches[i].count] = &leaves[i][branches[i].count];
    }
    ferry_mirror *mirror = SEND(&root, parent);
    for (size_t i = 0; i < WIDTH; i++)
        kernel_set_int(mirror, &branches[i].count, 0);
    kernel_relink(mirror, &root.list[0].next, &root.list[2]);
    assert_ok(ferry_pull(mirror));
    kernel_set_int(mirror, &root.count, 0);
    assert_ok(ferry_pull(mirror));

    memset(branches, 0x6b, sizeof branches);
    for (size_t i = 2; i < LENGTH; i++)
        kernel_set_int(mirror, &root.list[i].value, -1);
    assert_ok(ferry_pull(mirror));
    assert_true(root.list[2].value == -1 && branches->value == 0x6b6b6b6b);
}

struct row {
    int *items;
    size_t count;
    int *found;
};

struct sheet {
    int count;
    struct row *rows[2];
    struct node *list;
};

FERRY_TYPE(row, struct row, r)
{
    FERRY_ARRAY(r->items, r->count);
    FERRY_OUT(r->found);
}

FERRY_TYPE(sheet, struct sheet, s)
{
    for (int i = 0; i < s->count; i++)
        FERRY_ONE(s->rows[i], row);
    FERRY_ONE(s->list, node);
}

/* It is valgrind and the sanitizers that would see a call touch the freed blocks. */
TEST(an_unlinked_row_may_go_back_to_malloc)
{
    ferry_status (*const calls[])(ferry_mirror *) = {ferry_pull, ferry_pull_overwriting,
                                                     ferry_push_values, ferry_push};
    for (size_t i = 0; i < 2 * COUNT_OF(calls); i++) {
        const size_t count = i % 2 ? 5000 : 8;
        struct row *dropped = MADE(malloc(sizeof *dropped));
        *dropped = (struct row){MADE(calloc(count, sizeof(int))), count, NULL};
        struct sheet sheet = {1, {dropped}, make_list(LONG_LIST)};
        ferry_mirror *mirror = SEND(&sheet, sheet);
        kernel_set_int(mirror, &sheet.count, 0);
        assert_ok(ferry_pull(mirror));
        free(dropped->items);
        free(dropped);
        assert_ok(calls[i / 2](mirror));
        kernel_set_int(mirror, &sheet.list[3].value, -1);
        assert_ok(ferry_pull(mirror));
        assert_int_equal(sheet.list[3].value, -1);
    }
}

/* As allocators with no headers lay them out. */
TEST(an_unlinked_array_leaves_though_it_touches_others)
{
    const int64_t counts[] = {2, 4, 500, 1024, 20000};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(counts); i++) {
        const int64_t outer = counts[i / COUNT_OF(counts)], inner = counts[i % COUNT_OF(counts)];
        int *first = test_pages((size_t)(2 * outer + inner) * sizeof(int));
        int *middle = first + outer, *last = middle + inner;
        struct vector rows[] = {{first, outer}, {middle, inner}, {last, outer}};
        ferry_mirror *mirror = ferry_send_with(test_device(), rows, vector, 3, NULL);
        assert_ok(ferry_push_range(mirror, middle - 1, 2 * sizeof(int)));
        kernel_set_word(mirror, &rows[1].items, 0);
        kernel_write(mirror, &rows[0].count, &(int64_t){1}, sizeof(int64_t));
        assert_ok(ferry_pull(mirror));
        assert_status(ferry_push_range(mirror, middle - 1, (size_t)(inner + 2) * sizeof(int)),
                      FERRY_ERROR_ARGUMENT);

        middle[0] = middle[inner - 1] = 7;
        kernel_set_int(mirror, &first[outer - 1], 1);
        kernel_set_int(mirror, &last[0], 2);
        assert_ok(ferry_pull(mirror));
        assert_true(middle[-1] == 1 && middle[0] == 7 && last[-1] == 7 && last[0] == 2);
        assert_ok(ferry_release(mirror));
    }
}

TEST(a_new_link_to_where_an_unlinked_object_was_needs_a_push)
{
    struct node *list = make_list(3);
    ferry_mirror *mirror = SEND(list, node);
    kernel_relink(mirror, &list[0].next, &list[2]);
    assert_ok(ferry_pull(mirror));
    list[0].next = &list[1];
    assert_status(ferry_push_range(mirror, list, sizeof *list), FERRY_ERROR_STRAY_LINK);
    assert_status(ferry_push_values(mirror), FERRY_ERROR_STRAY_LINK);
    assert_ok(ferry_push(mirror));
    assert_linked(mirror, list[0].next);
}

/* ---- After ranges ---------------------------------------------------------------------------- */

TEST(a_relink_beside_a_pushed_range_is_noticed)
{
    const size_t length = test_scaled(2048);
    struct node *nodes = test_pages(length * sizeof *nodes);
    ferry_mirror *mirror = SEND_WITH(nodes, node, length, 0);
    for (size_t i = 2; i < length; i += 3) {
        nodes[0].next = nodes[1].next = &nodes[i];
        assert_ok(ferry_push_range(mirror, nodes, sizeof *nodes));
        assert_status(ferry_pull(mirror), FERRY_ERROR_LINKS_CHANGED);
    }
    assert_ok(ferry_push_range(mirror, &nodes[1], sizeof *nodes));
    assert_ok(ferry_pull(mirror));
}

static void fill_ints(const ferry_mirror *mirror, int *first, size_t count, int value)
{
    int *values = mirror ? test_pages(count * sizeof *first) : first;
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    if (mirror)
        kernel_write(mirror, first, values, count * sizeof *first);
}

/* More words change than a checksum can work out. If both sides change them, it takes the second
 * copy to tell what they were. */
TEST(a_range_counts_as_moved_and_its_neighbours_do_not)
{
    enum { FIRST = 101, COUNT = 300, ALL = 1000 };
    for (int way = 0; way < 6; way++) {
        int *items = test_pages(ALL * sizeof(int));
        struct vector vector = {items, ALL};
        const bool pushes = way % 2;
        const bool both_change = way >= 4;
        ferry_mirror *mirror = SEND_WITH(&vector, vector, 1, .track_changes = way >= 2);
        fill_ints(mirror, items, FIRST, 1);
        if (pushes || both_change)
            fill_ints(NULL, items + FIRST, COUNT, 2);
        if (!pushes || both_change)
            fill_ints(mirror, items + FIRST, COUNT, 3);
        items[ALL - 1] = 4;
        assert_ok((pushes ? ferry_push_range : ferry_pull_range)(mirror, items + FIRST,
                                                                 COUNT * sizeof(int)));
        assert_true(items[0] == 0 && items[FIRST] == (pushes ? 2 : 3));
        assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
        items[ALL - 1] = 0;
        kernel_set_int(mirror, &items[FIRST], 5);
        assert_ok(ferry_pull(mirror));
        assert_true(items[0] == 1 && items[FIRST] == 5);
    }
}

/* With no second copy, nothing says what those words were. */
TEST(a_range_that_both_sides_changed_may_leave_a_doubt_that_is_explained)
{
    struct vector vector = {test_pages(1000 * sizeof(int)), 1000};
    ferry_mirror *mirror = SEND(&vector, vector);
    fill_ints(mirror, vector.items, 1000, 1);
    fill_ints(NULL, vector.items, 300, 2);
    assert_ok(ferry_push_range(mirror, vector.items, 300 * sizeof(int)));
    assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
    assert_error_mentions("ferry_push_range");
    assert_ok(ferry_pull_overwriting(mirror));
    assert_true(vector.items[0] == 2 && vector.items[300] == 1);
}

struct pool {
    struct slice used;
    struct label name;
};

FERRY_TYPE(pool, struct pool, p)
{
    FERRY_INCLUDE(&p->used, slice, 1);
    FERRY_INCLUDE(&p->name, label, 1);
}

TEST(a_new_object_just_behind_a_sent_one_needs_a_push)
{
    for (int way = 0; way < 4; way++) {
        struct node *nodes = test_pages(3 * sizeof *nodes);
        struct pool pool = {{nodes, 2}, {"ab\0new"}};
        ferry_mirror *mirror = SEND(&pool, pool);
        const void *slot = way % 2 ? (void *)&pool.name : (void *)&nodes[1].next;
        if (way % 2)
            pool.name.text += 3;
        else
            nodes[1].next = &nodes[2];
        assert_status(way / 2 ? ferry_push_range(mirror, slot, sizeof slot)
                              : ferry_push_values(mirror),
                      FERRY_ERROR_STRAY_LINK);
    }
}

TOPIC(guard, CASE(a_refusal_names_the_object_and_the_cures), CASE(every_changed_byte_is_noticed),
      CASE(a_large_refusal_takes_back_what_it_wrote), CASE(sides_that_made_the_same_changes_agree),
      CASE(a_second_mirror_does_not_erase_the_firsts_result),
      CASE(a_shrunken_arrays_old_tail_is_not_written), CASE(memory_that_is_gone_is_not_read),
      CASE(an_unlinked_object_may_be_freed_before_any_call),
      CASE(an_object_with_links_to_what_has_left_may_be_freed),
      CASE(an_unlinked_row_may_go_back_to_malloc),
      CASE(an_unlinked_array_leaves_though_it_touches_others),
      CASE(a_new_link_to_where_an_unlinked_object_was_needs_a_push),
      CASE(a_relink_beside_a_pushed_range_is_noticed),
      CASE(a_range_counts_as_moved_and_its_neighbours_do_not),
      CASE(a_range_that_both_sides_changed_may_leave_a_doubt_that_is_explained),
      CASE(a_new_object_just_behind_a_sent_one_needs_a_push))
