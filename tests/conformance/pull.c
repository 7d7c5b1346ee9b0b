/* What comes back, and when nothing may. */
#include "conformance/types.h"

#include <stdlib.h>

TEST(the_device_wins_only_if_asked_to)
{
    struct node *list = make_list(2);
    ferry_mirror *mirror = SEND(list, node);
    list[0].value = 100;
    list[1].value = 101;
    kernel_set_int(mirror, &list[1].value, 11);
    assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
    assert_int_equal(list[0].value, 100);
    assert_int_equal(list[1].value, 101);
    assert_ok(ferry_pull_overwriting(mirror));
    assert_int_equal(list[0].value, 0);
    assert_int_equal(list[1].value, 11);
    assert_ptr_equal(list[0].next, &list[1]);
}

TEST(changed_links_come_back_and_count_as_the_hosts)
{
    struct node *list = make_list(3);
    ferry_mirror *mirror = SEND(list, node);
    kernel_relink(mirror, &list[0].next, NULL);
    kernel_relink(mirror, &list[1].next, &list[0]);
    kernel_relink(mirror, &list[2].next, &list[1]);
    assert_ok(ferry_pull(mirror));
    assert_null(list[0].next);
    assert_ptr_equal(list[1].next, &list[0]);
    assert_ptr_equal(list[2].next, &list[1]);
    assert_not_sent(mirror, &list[2].value); /* the root no longer reaches it */
    assert_ok(ferry_pull(mirror));
}

/* A pull passes over links that are as it last saw them, and a range has changed that. */
TEST(a_link_that_a_kernel_puts_back_after_a_range_comes_back)
{
    struct node *list = make_list(3);
    ferry_mirror *mirror = SEND(list, node);
    kernel_relink(mirror, &list[0].next, &list[2]);
    assert_ok(ferry_pull_range(mirror, list, sizeof *list));
    assert_ptr_equal(list[0].next, &list[2]);
    kernel_relink(mirror, &list[0].next, &list[1]);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(list[0].next, &list[1]);
}

TEST(changes_to_links_do_not_cancel_out)
{
    enum { LENGTH = 40 };
    for (size_t step = 1; step < 8; step++) {
        struct node *list = make_list(LENGTH);
        ferry_mirror *mirror = SEND(list, node);
        kernel_relink(mirror, &list[20].next, &list[21 + step]);
        kernel_relink(mirror, &list[21].next, &list[22 - 2 * step]);
        kernel_relink(mirror, &list[22].next, &list[23 + step]);
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(list[20].next, &list[21 + step]);
        assert_ptr_equal(list[21].next, &list[22 - 2 * step]);
        assert_ptr_equal(list[22].next, &list[23 + step]);
    }
}

TEST(a_relinked_host_is_refused_and_nothing_is_written)
{
    const size_t length = test_scaled(400000);
    struct node *list = make_list(length);
    struct node *last = &list[length - 1];
    ferry_mirror *mirror = SEND_WITH(list, node, 1, .threads = 4);
    kernel_set_int(mirror, &list->value, -1);
    kernel_set_int(mirror, &last->value, -1);
    struct node *const victims[] = {list, &list[length / 2], last};
    for (size_t i = 0; i < COUNT_OF(victims); i++) {
        struct node *link = victims[i]->next;
        victims[i]->next = &list[2];
        assert_status(ferry_pull(mirror), FERRY_ERROR_LINKS_CHANGED);
        assert_int_equal(list->value, 0);
        assert_int_equal(last->value, length - 1);
        victims[i]->next = link;
    }
    assert_ok(ferry_pull(mirror));
    assert_int_equal(last->value, -1);
}

TEST(two_links_that_swapped_are_a_relink)
{
    struct label labels[] = {{"one"}, {"two"}};
    ferry_mirror *mirror = SEND_WITH(labels, label, 2, 0);
    const struct label first = labels[0];
    labels[0] = labels[1];
    labels[1] = first;
    assert_status(ferry_pull(mirror), FERRY_ERROR_LINKS_CHANGED);
}

/* Sends head -> doomed -> tail, changes all three on the device, and unlinks the middle one. */
static ferry_mirror *send_and_unlink(struct node *head, struct node *doomed, struct node *tail)
{
    *head = (struct node){1, doomed};
    *doomed = (struct node){2, tail};
    *tail = (struct node){3, NULL};
    ferry_mirror *mirror = SEND(head, node);
    for (const struct node *node = head; node; node = node->next)
        kernel_set_int(mirror, &node->value, -1);
    head->next = tail;
    return mirror;
}

static void assert_only_push_helps(ferry_mirror *mirror, const struct node *head)
{
    assert_status(ferry_pull(mirror), FERRY_ERROR_LINKS_CHANGED);
    assert_int_equal(head->value, 1);
    assert_int_equal(head->next->value, 3);
    assert_ok(ferry_push(mirror));
    assert_ok(ferry_pull(mirror));
}

TEST(a_node_that_was_unlinked_and_freed_is_not_touched)
{
    struct node *ends = make_list(2);
    struct node *doomed = malloc(sizeof *doomed);
    assert_non_null(doomed);
    ferry_mirror *mirror = send_and_unlink(&ends[0], doomed, &ends[1]);
    free(doomed);
    assert_only_push_helps(mirror, &ends[0]);
}

TEST(a_node_that_was_unlinked_and_unmapped_is_not_touched)
{
    const size_t page = host_page_size();
    for (size_t doomed = 0; doomed < 3; doomed++) { /* below, between and above the others */
        char *pages = host_map(3 * page);
        assert_non_null(pages);
        struct node *head = (void *)(pages + (doomed + 1) % 3 * page);
        struct node *tail = (void *)(pages + (doomed + 2) % 3 * page);
        ferry_mirror *mirror = send_and_unlink(head, (void *)(pages + doomed * page), tail);
        assert_true(host_unmap(pages + doomed * page, page));
        assert_only_push_helps(mirror, head);
        assert_true(host_unmap(head, page) && host_unmap(tail, page));
    }
}

TEST(string_literals_are_safe)
{
    struct label label = {"a literal, long enough to fill a few vector registers on its way back"};
    ferry_mirror *mirror = SEND(&label, label);
    assert_ok(ferry_pull(mirror));
    assert_ok(ferry_pull_range(mirror, label.text, strlen(label.text)));
    assert_reaches(mirror, label.text, strlen(label.text) + 1);
}

TEST(read_only_nodes_are_safe)
{
    enum { LENGTH = 10000 };
    struct node *list = make_list(LENGTH);
    assert_true(host_protect(list, LENGTH * sizeof *list, HOST_READ_ONLY));
    struct node head = {0, list};
    ferry_mirror *mirror = SEND(&head, node);
    kernel_set_int(mirror, &head.value, 5);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(head.value, 5);
}

TEST(only_the_bytes_that_differ_are_written)
{
    const size_t page = host_page_size();
    char *pages = test_pages(41 * page);
    char *writable = pages + 20 * page;
    assert_true(host_protect(pages, 41 * page, HOST_READ_ONLY));
    assert_true(host_protect(writable, page, HOST_READ_WRITE));
    struct blob blob = {pages + 3, 41 * page - 7};
    ferry_mirror *mirror = SEND(&blob, blob);
    kernel_write(mirror, writable, "<", 1);
    kernel_write(mirror, writable + page - 1, ">", 1);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(writable[0], '<');
    assert_int_equal(writable[page - 1], '>');
}

TEST(a_number_like_a_link_may_end_in_a_read_only_page)
{
    const size_t page = host_page_size();
    char *pages = test_pages(4 * page);
    char *read_only = pages + 3 * page;
    assert_true(host_protect(read_only, page, HOST_READ_ONLY));
    struct blob blob = {pages + 2, 4 * page - 2};
    ferry_mirror *mirror = SEND(&blob, blob);
    const uintptr_t number = kernel_word(mirror, &blob.bytes);
    const size_t size = sizeof number - 2;
    kernel_write(mirror, read_only - size, &number, size);
    assert_ok(ferry_pull(mirror));
    assert_memory_equal(read_only - size, &number, size);
}

TEST(lengths_are_settled_at_send)
{
    int items[4] = {1, 2, 3, 4};
    struct vector vector = {items, 2};
    ferry_mirror *mirror = SEND(&vector, vector);
    const int64_t counts[] = {4, 0, -1};
    for (int i = 0; i < 3; i++) {
        kernel_write(mirror, &vector.count, &counts[i], sizeof counts[i]);
        kernel_set_int(mirror, &items[1], 20 + i);
        assert_ok(ferry_pull(mirror));
        assert_int_equal(vector.count, counts[i]);
        assert_memory_equal(items, ((int[]){1, 20 + i, 3, 4}), sizeof items);
    }
}

FERRY_TYPE(linked_if_positive, struct node, n)
{
    if (n->value > 0)
        FERRY_ONE(n->next, linked_if_positive);
}

TEST(the_new_values_say_which_slots_are_links)
{
    struct node tail = {0, NULL};
    struct node head = {1, &tail};
    ferry_mirror *mirror = SEND(&head, linked_if_positive);
    kernel_set_int(mirror, &tail.value, 1);
    kernel_relink(mirror, &tail.next, &head);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(tail.next, &head);

    kernel_set_int(mirror, &tail.value, 0);
    kernel_set_word(mirror, &tail.next, 64);
    assert_ok(ferry_pull(mirror));
    assert_int_equal((uintptr_t)tail.next, 64);
}

TEST(a_stray_link_keeps_the_hosts_while_the_rest_comes_back)
{
    struct node *list = make_list(3);
    ferry_mirror *mirror = SEND(list, node);
    const uintptr_t strays[] = {(uintptr_t)list, UINTPTR_MAX,
                                target_encode_link(mirror, ferry_root(mirror)) + 64 * MIB};
    for (int i = 0; i < 3; i++) {
        kernel_set_word(mirror, &list[1].next, strays[i]);
        kernel_set_int(mirror, &list[1].value, 10 + i);
        kernel_relink(mirror, &list[2].next, &list[i]);
        assert_status(ferry_pull(mirror), FERRY_ERROR_STRAY_LINK);
        assert_status(ferry_pull_range(mirror, &list[1], sizeof *list), FERRY_ERROR_STRAY_LINK);
        assert_ptr_equal(list[1].next, &list[2]);
        assert_int_equal(list[1].value, 10 + i);
        assert_ptr_equal(list[2].next, &list[i]);
    }
    kernel_relink(mirror, &list[1].next, NULL);
    assert_ok(ferry_pull(mirror));
    assert_null(list[1].next);
}

TEST(after_a_failed_push_only_push_and_release_work)
{
    int items[2] = {1, 2};
    struct vector vector = {items, 2};
    ferry_mirror *mirror = SEND(&vector, vector);
    kernel_set_int(mirror, &items[0], 10);
    vector.count = -1;
    assert_status(ferry_push(mirror), FERRY_ERROR_DESCRIPTION);
    vector.count = 2;
    assert_status(ferry_pull(mirror), FERRY_ERROR_NEEDS_PUSH);
    assert_status(ferry_pull_range(mirror, items, sizeof items), FERRY_ERROR_NEEDS_PUSH);
    assert_status(ferry_push_range(mirror, items, sizeof items), FERRY_ERROR_NEEDS_PUSH);
    assert_status(ferry_push_values(mirror), FERRY_ERROR_NEEDS_PUSH);
    assert_int_equal(items[0], 1);

    assert_ok(ferry_push(mirror));
    assert_ok(ferry_pull(mirror));
    assert_reaches(mirror, vector.items, sizeof items);

    vector.count = -1; /* so that the fixture releases a failed mirror */
    assert_status(ferry_push(mirror), FERRY_ERROR_DESCRIPTION);
}

TOPIC(pull, CASE(the_device_wins_only_if_asked_to),
      CASE(changed_links_come_back_and_count_as_the_hosts),
      CASE(a_link_that_a_kernel_puts_back_after_a_range_comes_back),
      CASE(changes_to_links_do_not_cancel_out),
      CASE(a_relinked_host_is_refused_and_nothing_is_written),
      CASE(two_links_that_swapped_are_a_relink),
      CASE(a_node_that_was_unlinked_and_freed_is_not_touched),
      CASE(a_node_that_was_unlinked_and_unmapped_is_not_touched), CASE(string_literals_are_safe),
      CASE(read_only_nodes_are_safe), CASE(only_the_bytes_that_differ_are_written),
      CASE(a_number_like_a_link_may_end_in_a_read_only_page), CASE(lengths_are_settled_at_send),
      CASE(the_new_values_say_which_slots_are_links),
      CASE(a_stray_link_keeps_the_hosts_while_the_rest_comes_back),
      CASE(after_a_failed_push_only_push_and_release_work))
