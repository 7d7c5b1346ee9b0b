/* The slots that are not followed: FERRY_OUT, FERRY_SET, FERRY_KEEP and FERRY_SCRATCH. */
#include "conformance/types.h"

#include <stdio.h>
#include <stdlib.h>

struct search {
    struct node *list, *found;
};

FERRY_TYPE(search, struct search, s)
{
    FERRY_ONE(s->list, node);
    FERRY_OUT(s->found);
}

TEST(out_is_null_on_the_device_and_brings_a_link_back)
{
    struct search *search = malloc(sizeof *search); /* valgrind sees that `found` is unset */
    assert_non_null(search);
    search->list = make_list(3);
    ferry_mirror *mirror = SEND(search, search);
    assert_null(kernel_link(mirror, &search->found));
    kernel_relink(mirror, &search->found, &search->list[2]);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(search->found, &search->list[2]);
    free(search);
}

TEST(junk_in_an_out_slot_is_never_followed_or_sent)
{
    struct node *junk = (void *)(test_guarded_page() + host_page_size());
    struct search search = {make_list(1), junk};
    ferry_mirror *mirror = SEND(&search, search);
    assert_null(kernel_link(mirror, &search.found));
    search.found = junk + 1;
    assert_ok(ferry_push_values(mirror));
    assert_ok(ferry_push_range(mirror, &search, sizeof search));
    assert_null(kernel_link(mirror, &search.found));
    assert_ok(ferry_pull(mirror));
}

TEST(a_link_that_came_back_is_ordinary_until_the_next_push)
{
    struct node *list = make_list(3);
    struct search search = {list, NULL};
    ferry_mirror *mirror = SEND(&search, search);
    kernel_relink(mirror, &search.found, &list[1]);
    assert_ok(ferry_pull(mirror));

    kernel_relink(mirror, &search.found, NULL);
    assert_ok(ferry_push_values(mirror));
    assert_ptr_equal(kernel_link(mirror, &search.found), on_device(mirror, &list[1]));

    search.found = &list[2];
    assert_status(ferry_pull(mirror), FERRY_ERROR_LINKS_CHANGED);
    assert_ok(ferry_push_range(mirror, &search, sizeof search));
    assert_linked(mirror, search.found);

    kernel_relink(mirror, &search.found, NULL);
    assert_ok(ferry_pull(mirror));
    assert_null(search.found);

    search.found = &list[0];
    assert_ok(ferry_push(mirror));
    assert_null(kernel_link(mirror, &search.found));
}

struct logger {
    FILE *file;
    uintptr_t handler;
    uintptr_t device_handler;
};

FERRY_TYPE(logger, struct logger, l)
{
    FERRY_SET(l->file, NULL);
    FERRY_SET(l->handler, l->device_handler);
}

TEST(set_gives_the_device_a_value_and_the_host_keeps_its_own)
{
    struct logger logger = {stderr, 1, 0x1234};
    ferry_mirror *mirror = SEND(&logger, logger);
    assert_int_equal(kernel_word(mirror, &logger.file), 0);
    assert_int_equal(kernel_word(mirror, &logger.handler), 0x1234);

    kernel_set_word(mirror, &logger.handler, 0x5678);
    logger.file = stdout; /* not a link, so not a relink */
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(logger.file, stdout);
    assert_int_equal(logger.handler, 1);

    assert_ok(ferry_push_values(mirror));
    assert_int_equal(kernel_word(mirror, &logger.file), 0);
    assert_int_equal(kernel_word(mirror, &logger.handler), 0x1234);

    logger.device_handler = UINTPTR_MAX;
    assert_ok(ferry_push(mirror));
    assert_int_equal(kernel_word(mirror, &logger.handler), UINTPTR_MAX);
}

struct handle {
    void *pointer;
    uintptr_t bits;
};

FERRY_TYPE(handle, struct handle, h)
{
    FERRY_KEEP(h->pointer);
    FERRY_KEEP(h->bits);
}

TEST(keep_moves_plain_bits_both_ways)
{
    struct handle handle = {&handle, 42};
    ferry_mirror *mirror = SEND(&handle, handle);
    assert_int_equal(kernel_word(mirror, &handle.pointer), (uintptr_t)&handle);
    assert_int_equal(kernel_word(mirror, &handle.bits), 42);

    kernel_set_word(mirror, &handle.pointer, (uintptr_t)ferry_root(mirror));
    handle.bits = 43;
    assert_status(ferry_pull(mirror), FERRY_ERROR_HOST_CHANGED);
    assert_ok(ferry_pull_overwriting(mirror));
    assert_ptr_equal(handle.pointer, ferry_root(mirror));
    assert_int_equal(handle.bits, 42);
}

TEST(keep_carries_a_pointer_to_another_mirror)
{
    if (target_links_are_offsets())
        skip(); /* refused there, as tests/opencl checks */
    struct handle handle = {ferry_root(SEND(make_list(1), node)), 0};
    assert_ptr_equal(kernel_link(SEND(&handle, handle), &handle.pointer), handle.pointer);
}

struct line {
    _Alignas(128) unsigned char bytes[128];
};

struct workspace {
    char *flags;
    struct line *lines;
    size_t count;
};

FERRY_TYPE(workspace, struct workspace, w)
{
    FERRY_SCRATCH(w->flags, 3);
    FERRY_SCRATCH(w->lines, w->count);
}

/* Checks that the scratch is zeroed, then dirties it. Pieces that overlap fail the next check. */
static void use_scratch(const ferry_mirror *mirror, const void *slot, size_t size)
{
    char *scratch = kernel_link(mirror, slot);
    void *bytes = test_pages(size);
    assert_true(device_bytes_equal(scratch, bytes, size));
    assert_true(target_write(scratch, memset(bytes, 0xff, size), size));
}

static void use_workspace(const ferry_mirror *mirror, const struct workspace *workspace)
{
    use_scratch(mirror, &workspace->flags, 3);
    use_scratch(mirror, &workspace->lines, workspace->count * sizeof(struct line));
    assert_aligned(kernel_link(mirror, &workspace->lines), _Alignof(struct line));
}

TEST(scratch_is_zeroed_at_send_and_push_and_never_comes_back)
{
    char own[] = "own";
    struct workspace spaces[] = {{own, NULL, 5}, {NULL, NULL, 20000}};
    ferry_mirror *mirror = SEND_WITH(spaces, workspace, 2, 0);
    assert_true(ferry_mirror_footprint(mirror).device_bytes >= 20005 * sizeof(struct line));
    assert_not_sent(mirror, &own[1]);
    for (int round = 0; round < 2; round++) {
        use_workspace(mirror, &spaces[0]);
        use_workspace(mirror, &spaces[1]);
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(spaces[0].flags, own);
        assert_string_equal(own, "own");
        assert_null(spaces[1].lines);
        assert_int_equal(spaces[1].count, 20000);
        assert_ok(ferry_push(mirror));
    }
}

TEST(scratch_is_zeroed_in_memory_that_was_used_before)
{
    struct workspace workspace = {NULL, NULL, 100};
    for (int round = 0; round < 3; round++) {
        ferry_mirror *mirror = ferry_send(test_device(), &workspace, workspace);
        assert_non_null(mirror);
        use_workspace(mirror, &workspace);
        assert_ok(ferry_release(mirror));
    }
}

TOPIC(slots, CASE(out_is_null_on_the_device_and_brings_a_link_back),
      CASE(junk_in_an_out_slot_is_never_followed_or_sent),
      CASE(a_link_that_came_back_is_ordinary_until_the_next_push),
      CASE(set_gives_the_device_a_value_and_the_host_keeps_its_own),
      CASE(keep_moves_plain_bits_both_ways), CASE(keep_carries_a_pointer_to_another_mirror),
      CASE(scratch_is_zeroed_at_send_and_push_and_never_comes_back),
      CASE(scratch_is_zeroed_in_memory_that_was_used_before))
