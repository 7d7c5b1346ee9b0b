/* Opening, addresses, the pushes and the range calls. */
#include "conformance/types.h"

TEST(a_device_opens_again_by_its_own_name)
{
    ferry_device *again = ferry_open(ferry_device_name(test_device()));
    assert_non_null(again);
    assert_string_equal(ferry_device_name(again), ferry_device_name(test_device()));
    assert_true(strlen(ferry_device_model(again)) > 0);
    assert_ok(ferry_close(again));
}

TEST(open_never_falls_back)
{
    assert_null(ferry_open("abacus"));
    assert_error_mentions("abacus");
    assert_null(ferry_open("cuda:999"));
    assert_refused(ferry_open(NULL), FERRY_ERROR_ARGUMENT);
}

TEST(close_frees_and_reports_a_live_mirror)
{
    ferry_device *device = target_open();
    assert_non_null(ferry_send(device, make_list(2), node));
    assert_status(ferry_close(device), FERRY_ERROR_LEAK);
    assert_error_mentions(__FILE__);
}

TEST(null_handles_are_ignored_or_refused)
{
    struct node node = {0, NULL};
    assert_ok(ferry_release(NULL));
    assert_ok(ferry_close(NULL));
    assert_refused(ferry_send(NULL, &node, node), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_push(NULL), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_pull(NULL), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_push_values(NULL), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_push_range(NULL, &node, sizeof node), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_pull_range(NULL, &node, sizeof node), FERRY_ERROR_ARGUMENT);
    assert_null(ferry_root(NULL));
    assert_null(ferry_on_device(NULL, &node));
    assert_null(ferry_on_host(NULL, &node));
}

TEST(a_success_does_not_clear_the_last_failure)
{
    assert_status(ferry_push(NULL), FERRY_ERROR_ARGUMENT);
    assert_ok(ferry_pull(SEND(make_list(2), node)));
    assert_string_equal(ferry_status_name(ferry_last_status()), "FERRY_ERROR_ARGUMENT");
}

TEST(send_with_takes_an_array_and_no_options)
{
    struct label labels[] = {{"a"}, {"bc"}, {"def"}};
    ferry_mirror *mirror = KEPT(ferry_send_with(test_device(), labels, label, 3, NULL));
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        assert_ptr_equal(on_device(mirror, &labels[i]),
                         (char *)ferry_root(mirror) + i * sizeof *labels);
        assert_reaches(mirror, labels[i].text, i + 2);
    }
}

TEST(addresses_translate_both_ways_and_only_within_the_mirror)
{
    char *page = test_guarded_page();
    struct blob blob = {page + 3, 100};
    ferry_mirror *mirror = SEND(&blob, blob);
    char *copy = on_device(mirror, blob.bytes);
    for (size_t i = 0; i < blob.size; i++) {
        assert_ptr_equal(ferry_on_device(mirror, page + 3 + i), copy + i);
        assert_ptr_equal(ferry_on_host(mirror, copy + i), page + 3 + i);
    }
    assert_not_sent(mirror, NULL);
    assert_not_sent(mirror, page + 2);
    assert_not_sent(mirror, page + 104);
    assert_not_sent(mirror, copy);
    assert_null(ferry_on_host(mirror, NULL));
    assert_null(ferry_on_host(mirror, &blob));
    assert_null(ferry_on_host(mirror, ferry_root(SEND(&blob, blob))));
}

TEST(two_mirrors_of_one_structure_are_independent)
{
    struct node *list = make_list(2);
    ferry_mirror *first = SEND(list, node);
    ferry_mirror *second = SEND(list, node);
    kernel_set_int(first, &list[1].value, 10);
    assert_ok(ferry_pull(first));
    assert_int_equal(list[1].value, 10);
    assert_status(ferry_pull(second), FERRY_ERROR_HOST_CHANGED);
    assert_int_equal(list[1].value, 10);
    assert_ok(ferry_pull_overwriting(second));
    assert_int_equal(list[1].value, 1);
}

TEST(push_keeps_addresses_while_the_shape_stays)
{
    struct node *list = make_list(100);
    ferry_mirror *mirror = SEND(list, node);
    const void *root = ferry_root(mirror);
    const void *last = on_device(mirror, &list[99]);
    list[99].value = -1;
    kernel_relink(mirror, &list[5].next, NULL);
    assert_ok(ferry_push(mirror));
    assert_ptr_equal(ferry_root(mirror), root);
    assert_ptr_equal(on_device(mirror, &list[99]), last);
    assert_int_equal(kernel_int(mirror, &list[99].value), -1);
    assert_linked(mirror, list[5].next);
}

TEST(push_follows_a_structure_that_grows_and_shrinks)
{
    enum { LENGTH = 20000 };
    struct node *list = make_list(LENGTH);
    struct node head = {0, NULL};
    ferry_mirror *mirror = SEND(&head, node);
    head.next = list;
    assert_ok(ferry_push(mirror));
    assert_linked(mirror, head.next);
    assert_int_equal(kernel_int(mirror, &list[LENGTH - 1].value), LENGTH - 1);

    head.next = NULL;
    assert_true(host_protect(list, LENGTH * sizeof *list, HOST_NO_ACCESS));
    assert_ok(ferry_push(mirror));
    assert_null(kernel_link(mirror, &head.next));
    assert_not_sent(mirror, list);
    assert_ok(ferry_pull(mirror));
}

FERRY_TYPE(counted_node, struct node, n)
{
    ++*(int *)FERRY_CONTEXT; /* sent with one thread */
    FERRY_ONE(n->next, counted_node);
}

TEST(push_values_restores_the_device_without_a_walk)
{
    struct node *list = make_list(3);
    int visits = 0;
    ferry_mirror *mirror = SEND_WITH(list, counted_node, 1, .context = &visits, .threads = 1);
    visits = 0;
    list[2].value = 20;
    kernel_set_int(mirror, &list[0].value, -1);
    kernel_relink(mirror, &list[0].next, NULL);
    assert_ok(ferry_push_values(mirror));
    assert_int_equal(visits, 0);
    assert_int_equal(kernel_int(mirror, &list[0].value), 0);
    assert_int_equal(kernel_int(mirror, &list[2].value), 20);
    assert_linked(mirror, list[0].next);
}

TEST(ranges_move_only_their_bytes)
{
    char text[] = "abcdefghijklmnop";
    struct label label = {text};
    ferry_mirror *mirror = SEND(&label, label);
    memcpy(text, "ABCDEFGHIJKLMNOP", sizeof text);
    assert_ok(ferry_push_range(mirror, text + 3, 7));
    assert_ok(ferry_push_range(mirror, text, 0));
    assert_true(device_bytes_equal(on_device(mirror, text), "abcDEFGHIJklmnop", sizeof text));
    assert_ok(ferry_pull_range(mirror, text + 1, 11));
    assert_ok(ferry_pull_range(mirror, text, 0));
    assert_string_equal(text, "AbcDEFGHIJklMNOP");
}

TEST(ranges_translate_links_and_keep_pull_possible)
{
    struct node *list = make_list(4);
    ferry_mirror *mirror = SEND(list, node);
    list[0].next = &list[2];
    assert_ok(ferry_push_range(mirror, &list[0].next, sizeof(void *)));
    assert_linked(mirror, list[0].next);

    kernel_relink(mirror, &list[2].next, &list[1]);
    kernel_relink(mirror, &list[1].next, NULL);
    assert_ok(ferry_pull_range(mirror, &list[2], sizeof list[2]));
    assert_ptr_equal(list[2].next, &list[1]);
    assert_ptr_equal(list[1].next, &list[2]);

    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(list[0].next, &list[2]);
    assert_null(list[1].next);
}

TEST(a_range_cannot_push_a_link_to_something_unsent)
{
    struct node *list = make_list(2);
    struct node unsent = {0, NULL};
    ferry_mirror *mirror = SEND(list, node);
    list[0].next = &unsent;
    assert_status(ferry_push_range(mirror, list, sizeof *list), FERRY_ERROR_STRAY_LINK);
    assert_int_not_equal(kernel_word(mirror, &list[0].next), (uintptr_t)&unsent);
    assert_ok(ferry_push(mirror));
    assert_linked(mirror, list[0].next);
}

TEST(ranges_lie_in_the_mirror_and_split_no_slot)
{
    struct node *list = make_list(4);
    list[0].next = &list[2];
    list[2].next = NULL;
    ferry_mirror *mirror = SEND(list, node);
    const char *slot = (const char *)&list[0].next;
    const struct {
        const void *begin;
        size_t size;
    } ranges[] = {
        {slot, sizeof(void *) - 1},
        {slot + 1, sizeof(void *) - 1},
        {slot + 1, 1},
        {&list[2].next, 1},
        {&list[1], sizeof *list},
        {list, sizeof *list + 1},
        {list, 3 * sizeof *list},
        {list, SIZE_MAX},
        {NULL, 1},
    };
    list[0].value = 5;
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const void *begin = ranges[i].begin;
        assert_status(ferry_push_range(mirror, begin, ranges[i].size), FERRY_ERROR_ARGUMENT);
        assert_status(ferry_pull_range(mirror, begin, ranges[i].size), FERRY_ERROR_ARGUMENT);
    }
    assert_int_equal(list[0].value, 5);
    assert_int_equal(kernel_int(mirror, &list[0].value), 0);
    assert_ok(ferry_pull_overwriting(mirror));
}

TOPIC(calls, CASE(a_device_opens_again_by_its_own_name), CASE(open_never_falls_back),
      CASE(close_frees_and_reports_a_live_mirror), CASE(null_handles_are_ignored_or_refused),
      CASE(a_success_does_not_clear_the_last_failure),
      CASE(send_with_takes_an_array_and_no_options),
      CASE(addresses_translate_both_ways_and_only_within_the_mirror),
      CASE(two_mirrors_of_one_structure_are_independent),
      CASE(push_keeps_addresses_while_the_shape_stays),
      CASE(push_follows_a_structure_that_grows_and_shrinks),
      CASE(push_values_restores_the_device_without_a_walk), CASE(ranges_move_only_their_bytes),
      CASE(ranges_translate_links_and_keep_pull_possible),
      CASE(a_range_cannot_push_a_link_to_something_unsent),
      CASE(ranges_lie_in_the_mirror_and_split_no_slot))
