/* A pull runs the descriptions again, on values that kernels left. They must not lead it astray. */
#include "conformance/shapes.h"

struct group {
    struct node **members;
    size_t count;
};

FERRY_TYPE(group, struct group, g)
{
    FERRY_ARRAY(g->members, g->count);
    for (size_t i = 0; i < g->count; i++)
        FERRY_ONE(g->members[i], node);
}

/* Together they run far more lines than the mirror has bytes, and no one of them does. */
TEST(objects_that_share_an_array_of_links_are_not_taken_for_an_endless_loop)
{
    enum { GROUPS = 64, MEMBERS = 200 };
    struct node *list = make_list(2);
    struct node *members[MEMBERS];
    struct group groups[GROUPS];
    for (size_t i = 0; i < MEMBERS; i++)
        members[i] = list;
    for (size_t i = 0; i < GROUPS; i++)
        groups[i] = (struct group){members, MEMBERS};
    ferry_mirror *mirror = SEND_WITH(groups, group, GROUPS, 0);
    kernel_relink(mirror, &members[7], &list[1]);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(members[7], &list[1]);
}

struct queue {
    uint32_t count;
    struct node *slots[2];
};

static size_t queue_lines;

FERRY_TYPE(queue, struct queue, q)
{
    for (uint32_t i = 0; i < q->count; i++, queue_lines++)
        FERRY_ONE(q->slots[i % 2], node);
}

TEST(a_loop_that_stays_in_its_object_is_cut_short)
{
    struct node *list = make_list(2);
    struct queue queue = {2, {&list[0], &list[1]}};
    ferry_mirror *mirror = SEND(&queue, queue);
    kernel_set_int(mirror, (const int *)&queue.count, -1);
    kernel_relink(mirror, &queue.slots[0], &list[1]);
    queue_lines = 0;
    assert_status(ferry_pull(mirror), FERRY_ERROR_STRAY_LINK);
    assert_int_equal(queue.count, 2);
    assert_in_range(queue_lines, 1, 16 * (ferry_mirror_footprint(mirror).device_bytes + KIB));
}

/* Its description reads through a link. */
struct tensor {
    int has_length;
    struct node *length;
    int *items;
    struct node *list;
};

FERRY_TYPE(tensor, struct tensor, t)
{
    FERRY_ONE(t->list, node);
    if (t->has_length) {
        CULPRIT(FERRY_ONE(t->length, node));
        FERRY_ARRAY(t->items, t->length->value);
    }
}

TEST(a_description_does_not_read_through_a_wild_link)
{
    int items[2] = {0};
    struct node length = {.value = 2};
    struct tensor tensor = {1, &length, items, NULL};
    ferry_mirror *mirror = SEND(&tensor, tensor);
    kernel_set_word(mirror, &tensor.length, UINTPTR_MAX - 4095);
    assert_status(ferry_pull(mirror), FERRY_ERROR_STRAY_LINK);
    assert_error_blames(tensor, t->length);
    assert_ptr_equal(tensor.length, &length);
}

/* The kernel sets the word and the tag at once, or in two steps. */
TEST(a_description_reads_through_a_new_link_in_the_hosts_form)
{
    for (int steps = 1; steps <= 2; steps++) {
        struct tensor tensor = {.list = make_ballast(LONG_LIST)};
        ferry_mirror *mirror = SEND(&tensor, tensor);
        kernel_relink(mirror, &tensor.length, &tensor.list[1]);
        if (steps == 2)
            assert_ok(ferry_pull(mirror));
        kernel_set_int(mirror, &tensor.has_length, 1);
        kernel_relink(mirror, &tensor.items, &tensor.list[1].value);
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(tensor.length, &tensor.list[1]);
        assert_ptr_equal(tensor.items, &tensor.list[1].value);
    }
}

FERRY_TYPE(plain_tensor, struct tensor, t)
{
    FERRY_ONE(t->list, node);
    FERRY_ARRAY(t->length, 1); /* ferry-lint: ignore undescribed-pointer */
    FERRY_ARRAY(t->items, t->length->value);
}

TEST(a_description_does_not_read_through_a_link_to_unmapped_memory)
{
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        int items[2] = {0};
        struct node *length = test_pages(host_page_size());
        length->value = 2;
        struct tensor tensor = {1, length, items, make_ballast(LONG_LIST)};
        ferry_mirror *mirror = is_plain ? SEND(&tensor, plain_tensor) : SEND(&tensor, tensor);
        kernel_set_int(mirror, &items[0],
                       1); /* for all that a pull knows, this unlinks something */
        assert_ok(ferry_pull(mirror));
        assert_true(host_protect(length, host_page_size(), HOST_NO_ACCESS));
        assert_status(ferry_pull(mirror), FERRY_ERROR_LINKS_CHANGED);
    }
}

TOPIC(retrace, CASE(objects_that_share_an_array_of_links_are_not_taken_for_an_endless_loop),
      CASE(a_loop_that_stays_in_its_object_is_cut_short),
      CASE(a_description_does_not_read_through_a_wild_link),
      CASE(a_description_reads_through_a_new_link_in_the_hosts_form),
      CASE(a_description_does_not_read_through_a_link_to_unmapped_memory))
