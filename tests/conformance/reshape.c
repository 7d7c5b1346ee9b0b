/* Kernels that change a structure's shape. tests/twin has them in combination. */
#include "conformance/shapes.h"

TEST(a_child_that_is_appended_comes_back_as_a_link)
{
    for (size_t extra = 0; extra <= LONG_LIST; extra += LONG_LIST) {
        struct parent a = {0};
        struct parent b = {0};
        struct parent root = {2, .children = {&a, &b}, .list = make_ballast(extra)};
        ferry_mirror *mirror = SEND(&root, parent);
        kernel_relink(mirror, &a.children[0], &b);
        kernel_set_int(mirror, &a.count, 1);
        kernel_set_int(mirror, &root.count, 1);
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(a.children[0], &b);
        assert_ok(ferry_push_values(mirror));
        assert_linked(mirror, a.children[0]);
    }
}

TEST(a_slot_may_be_filled_in_one_step_and_counted_in_the_next)
{
    struct parent a = {0};
    struct parent root = {1, .children = {&a}, .list = make_ballast(LONG_LIST)};
    ferry_mirror *mirror = SEND(&root, parent);
    kernel_relink(mirror, &root.children[1], &a);
    assert_ok(ferry_pull(mirror));
    kernel_set_int(mirror, &root.count, 2);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(root.children[1], &a);
}

TEST(an_appended_child_from_outside_is_refused_whole)
{
    struct parent root = {0};
    ferry_mirror *mirror = SEND(&root, parent);
    kernel_set_word(mirror, &root.children[0], kernel_word_for_outside(mirror));
    kernel_set_int(mirror, &root.count, 1);
    assert_status(ferry_pull(mirror), FERRY_ERROR_STRAY_LINK);
    assert_int_equal(root.count, 0);
    assert_null(root.children[0]);
}

TEST(unions_that_are_swapped_keep_their_arms)
{
    const double numbers[] = {0, 2.5, -1e300};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        static char text[] = "text";
        struct variant pair[] = {{NUMBER, .as.number = numbers[i]}, {TEXT, .as.text = text}};
        ferry_mirror *mirror = SEND_WITH(pair, variant, 2, 0);
        for (size_t round = 0; round < 3; round++) {
            kernel_swap(mirror, &pair[0], &pair[1], sizeof *pair);
            assert_ok(ferry_pull(mirror));
            assert_ptr_equal(pair[round % 2].as.text, text);
            assert_memory_equal(&pair[1 - round % 2].as.number, &numbers[i], sizeof(double));
        }
    }
}

TEST(a_number_near_the_mirror_may_replace_a_link)
{
    static char text[] = "text";
    struct variant value = {TEXT, .as.text = text};
    ferry_mirror *mirror = SEND(&value, variant);
    const uintptr_t number = kernel_word(mirror, &value.as.text) + 64 * MIB;
    kernel_set_int(mirror, (const int *)&value.tag, NUMBER);
    kernel_set_word(mirror, &value.as.text, number);
    assert_ok(ferry_pull(mirror));
    assert_memory_equal(&value.as, &number, sizeof number);
}

#pragma pack(push, 1)
struct packed_variant {
    char is_text;
    union {
        uintptr_t number;
        char *text;
    } as;
};
#pragma pack(pop)

FERRY_TYPE(packed_variant, struct packed_variant, v)
{
    if (v->is_text)
        FERRY_STRING(v->as.text);
}

TEST(packed_unions_that_are_swapped_keep_their_arms)
{
    static char text[] = "text";
    struct packed_variant all[] = {{0, {7}}, {1, {.text = text}}, {0, {9}}};
    ferry_mirror *mirror = SEND_WITH(all, packed_variant, 3, 0);
    for (size_t at = 1; at < 6; at++) {
        kernel_swap(mirror, &all[at % 3], &all[(at + 1) % 3], sizeof *all);
        assert_ok(ferry_pull(mirror));
        assert_true(all[(at + 1) % 3].as.text == text);
        assert_int_equal(all[at % 3].as.number + all[(at + 2) % 3].as.number, 16);
    }
}

TEST(empty_rows_move_with_their_buffers)
{
    int buffers[3][4] = {{0}};
    struct vector rows[] = {{buffers[0], 0}, {buffers[1], 0}, {buffers[2], 3}, {NULL, 0}};
    ferry_mirror *mirror = SEND_WITH(rows, vector, 4, 0);
    kernel_swap(mirror, &rows[0], &rows[2], sizeof *rows);
    kernel_swap(mirror, &rows[1], &rows[3], sizeof *rows);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(rows[0].items, buffers[2]);
    assert_null(rows[1].items);
    assert_ptr_equal(rows[2].items, buffers[0]);
    assert_ptr_equal(rows[3].items, buffers[1]);
}

struct shelf {
    struct node *node;
    struct vector rows[2];
};

FERRY_TYPE(shelf, struct shelf, s)
{
    FERRY_ONE(s->node, node);
    FERRY_INCLUDE(s->rows, vector, 2);
}

/* The row's buffer lies hard behind the node in the image. */
TEST(a_row_may_be_emptied_as_it_moves)
{
    char *page = test_pages(host_page_size());
    int *first = (void *)(page + 64);
    struct shelf shelf = {(void *)page, {{first, 1}, {first + 32, 1}}};
    ferry_mirror *mirror = SEND(&shelf, shelf);
    kernel_swap(mirror, &shelf.rows[0], &shelf.rows[1], sizeof *shelf.rows);
    kernel_write(mirror, &shelf.rows[1].count, &(int64_t){0}, sizeof(int64_t));
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(shelf.rows[1].items, first);
}

struct log {
    struct log *next;
    char *cursor;
    char text[16];
};

FERRY_TYPE(log, struct log, l)
{
    FERRY_ONE(l->next, log);
    FERRY_INSIDE(l->cursor);
}

TEST(a_cursor_comes_back_as_the_end_of_its_own_object)
{
    struct log *logs = test_pages(host_page_size());
    char *const starts[] = {logs->text, NULL, logs[2].text};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        logs[0] = (struct log){&logs[2], .cursor = starts[i]};
        ferry_mirror *mirror = SEND(logs, log);
        kernel_set_link(mirror, &logs[0].cursor, on_device(mirror, logs[0].text) + 16);
        kernel_relink(mirror, &logs[2].cursor, &logs[2]);
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(logs[0].cursor, logs[0].text + 16);
        assert_ptr_equal(logs[2].cursor, &logs[2]);
    }
}

TEST(an_array_that_is_used_up_comes_back_as_its_end)
{
    const int64_t counts[] = {2, 4, 5000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int *items = test_pages(64 * KIB);
        struct vector rows[] = {{items, counts[i]}, {items + 6000, 4}};
        ferry_mirror *mirror = SEND_WITH(rows, vector, 2, 0);
        kernel_set_link(mirror, &rows->items,
                        on_device(mirror, items) + (size_t)counts[i] * sizeof *items);
        kernel_write(mirror, &rows->count, &(int64_t){0}, sizeof(int64_t));
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(rows->items, items + counts[i]);
    }
}

TEST(an_unlinked_object_comes_back_once_with_its_links)
{
    struct parent leaf = {0};
    struct parent doomed = {1, .children = {NULL}};
    struct parent root = {2, .children = {&doomed, &leaf}};
    ferry_mirror *mirror = SEND(&root, parent);
    kernel_set_int(mirror, &doomed.value, 5);
    kernel_relink(mirror, &doomed.children[0], &leaf);
    kernel_set_int(mirror, &root.count, 0);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(doomed.value, 5);
    assert_ptr_equal(doomed.children[0], &leaf);
    assert_not_sent(mirror, &doomed.value);
    assert_not_sent(mirror, &leaf.value);
}

struct hook {
    struct hook *next, *previous;
};

struct task {
    int priority;
    struct hook hook;
};

FERRY_TYPE(hook, struct hook, h)
{
    FERRY_INSIDE(h->next);
    FERRY_INSIDE(h->previous);
}

FERRY_TYPE(task, struct task, t)
{
    FERRY_INCLUDE(&t->hook, hook, 1);
}

FERRY_TYPE(ring, struct hook, head)
{
    FERRY_INCLUDE(head, hook, 1);
    for (struct hook *h = head->next; h != head; h = h->next)
        FERRY_INCLUDE((void *)((uintptr_t)h - offsetof(struct task, hook)), task, 1);
}

static void link_ring(const ferry_mirror *mirror, struct hook *const hooks[3])
{
    for (size_t i = 0; i < 3; i++) {
        struct hook *next = hooks[(i + 1) % 3];
        if (mirror) {
            kernel_relink(mirror, &hooks[i]->next, next);
            kernel_relink(mirror, &next->previous, hooks[i]);
        } else {
            hooks[i]->next = next;
            next->previous = hooks[i];
        }
    }
}

/* The description loops until it is back at the head, which half of the new links never are. */
TEST(a_ring_is_reordered_or_left_as_it_was)
{
    struct hook head;
    struct task a = {0};
    struct task b = {0};
    link_ring(NULL, (struct hook *[]){&head, &a.hook, &b.hook});
    ferry_mirror *mirror = SEND(&head, ring);
    link_ring(mirror, (struct hook *[]){&head, &b.hook, &a.hook});
    const uintptr_t wrong[] = {kernel_word_for_outside(mirror), kernel_word(mirror, &head.next), 0};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        kernel_set_word(mirror, &a.hook.next, wrong[i]);
        assert_status(ferry_pull(mirror), FERRY_ERROR_STRAY_LINK);
        assert_true(head.next == &a.hook && a.hook.next == &b.hook && b.hook.next == &head);
    }
    kernel_relink(mirror, &a.hook.next, &head);
    assert_ok(ferry_pull(mirror));
    assert_true(head.next == &b.hook && b.hook.next == &a.hook && a.hook.next == &head);
}

struct worker {
    float *scratch, *resident, *cursor;
};

FERRY_TYPE(worker, struct worker, w)
{
    FERRY_SCRATCH(w->scratch, 8);
    FERRY_RESIDENT(w->resident, 8);
    CULPRIT(FERRY_OUT(w->cursor));
}

TEST(a_link_into_scratch_is_reported_as_that)
{
    struct worker worker = {0};
    ferry_mirror *mirror = SEND(&worker, worker);
    float *const targets[] = {ferry_target(mirror, &worker.scratch),
                              ferry_target(mirror, &worker.resident)};
    for (size_t i = 0; i < 4; i++) {
        kernel_set_link(mirror, &worker.cursor, targets[i % 2] + i / 2 * 8);
        assert_status(ferry_pull(mirror), FERRY_ERROR_STRAY_LINK);
        assert_error_blames(worker, w->cursor);
        assert_error_mentions("into scratch");
        assert_error_mentions("FERRY_KEEP");
        assert_null(worker.cursor);
    }
}

struct stream {
    FILE *file;
    char *name;
};

FERRY_TYPE(stream, struct stream, s)
{
    FERRY_KEEP(s->file);
    FERRY_STRING(s->name);
}

TEST(kept_handles_move_with_their_elements)
{
    struct stream streams[] = {{stdout, "out"}, {stderr, "error"}};
    ferry_mirror *mirror = SEND_WITH(streams, stream, 2, 0);
    kernel_swap(mirror, &streams[0], &streams[1], sizeof *streams);
    assert_ok(ferry_pull(mirror));
    assert_true(streams[0].file == stderr && streams[1].file == stdout);
    assert_string_equal(streams[0].name, "error");
}

TOPIC(reshape, CASE(a_child_that_is_appended_comes_back_as_a_link),
      CASE(a_slot_may_be_filled_in_one_step_and_counted_in_the_next),
      CASE(an_appended_child_from_outside_is_refused_whole),
      CASE(unions_that_are_swapped_keep_their_arms),
      CASE(a_number_near_the_mirror_may_replace_a_link),
      CASE(packed_unions_that_are_swapped_keep_their_arms),
      CASE(empty_rows_move_with_their_buffers), CASE(a_row_may_be_emptied_as_it_moves),
      CASE(a_cursor_comes_back_as_the_end_of_its_own_object),
      CASE(an_array_that_is_used_up_comes_back_as_its_end),
      CASE(an_unlinked_object_comes_back_once_with_its_links),
      CASE(a_ring_is_reordered_or_left_as_it_was), CASE(a_link_into_scratch_is_reported_as_that),
      CASE(kept_handles_move_with_their_elements))
