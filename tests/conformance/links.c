/* The macros that follow pointers. */
#include "conformance/types.h"

#include <stdlib.h>

TEST(one_follows_links_and_keeps_null)
{
    struct node tail = {2, NULL};
    struct node head = {1, &tail};
    ferry_mirror *mirror = SEND(&head, node);
    assert_ptr_equal(ferry_root(mirror), on_device(mirror, &head));
    assert_ptr_not_equal(ferry_root(mirror), &head);
    assert_reaches(mirror, head.next, sizeof tail.value);
    assert_int_equal(kernel_int(mirror, &head.value), 1);
    assert_int_equal(kernel_int(mirror, &tail.value), 2);
    assert_int_equal(kernel_word(mirror, &tail.next), 0);
    assert_ptr_equal(head.next, &tail);
}

struct team;
struct player {
    struct team *team;
};
struct team {
    const struct player *captain;
    void *coach;
};

FERRY_DECLARE(team, struct team);

FERRY_TYPE(player, struct player, p)
{
    FERRY_ONE(p->team, team);
}

FERRY_TYPE(team, struct team, t)
{
    FERRY_ONE(t->captain, player);
    FERRY_ONE(t->coach, player);
}

TEST(types_may_refer_to_each_other_in_cycles)
{
    struct team team;
    struct player player = {&team};
    team = (struct team){&player, &player};
    ferry_mirror *mirror = SEND(&team, team);
    assert_linked(mirror, team.captain);
    assert_linked(mirror, team.coach);
    assert_ptr_equal(kernel_link(mirror, &player.team), ferry_root(mirror));
}

TEST(many_describes_each_element_and_no_more)
{
    struct node beyond[2] = {{7, NULL}, {8, NULL}};
    struct node nodes[4] = {{0, NULL}, {1, &nodes[0]}, {2, &beyond[0]}, {3, &beyond[1]}};
    struct slice slice = {nodes, 3};
    ferry_mirror *mirror = SEND(&slice, slice);
    assert_linked(mirror, slice.nodes);
    assert_linked(mirror, nodes[1].next);
    assert_linked(mirror, nodes[2].next);
    assert_ptr_equal(on_device(mirror, &nodes[2]), on_device(mirror, nodes) + 2 * sizeof *nodes);
    assert_not_sent(mirror, &nodes[3].next);
    assert_not_sent(mirror, &beyond[1].next);
}

TEST(array_and_bytes_send_their_length)
{
    int items[6] = {1, 2, 3, 4, 5, 6};
    struct vector vector = {items, 4};
    ferry_mirror *mirror = SEND(&vector, vector);
    assert_reaches(mirror, vector.items, 4 * sizeof(int));
    assert_not_sent(mirror, &items[5]);

    struct blob blob = {(char *)items + 9, 5};
    mirror = SEND(&blob, blob);
    assert_reaches(mirror, blob.bytes, 5);
    assert_not_sent(mirror, (char *)items + 8);
    assert_not_sent(mirror, (char *)items + 15);
}

struct matrix {
    int **rows;
    int *lengths;
    int height;
};

FERRY_TYPE(matrix, struct matrix, m)
{
    FERRY_ARRAY(m->lengths, m->height);
    FERRY_ARRAY(m->rows, m->height);
    for (int i = 0; i < m->height; i++)
        FERRY_ARRAY(m->rows[i], m->lengths[i]);
}

TEST(jagged_rows_are_a_loop)
{
    enum { HEIGHT = 300 };
    int *rows[HEIGHT];
    int lengths[HEIGHT];
    for (int i = 0; i < HEIGHT; i++) {
        lengths[i] = 1 + i % 17;
        rows[i] = malloc((size_t)lengths[i] * sizeof(int));
        assert_non_null(rows[i]);
        memset(rows[i], i, (size_t)lengths[i] * sizeof(int));
    }
    struct matrix matrix = {rows, lengths, HEIGHT};
    ferry_mirror *mirror = SEND(&matrix, matrix);
    assert_linked(mirror, matrix.rows);
    for (int i = 0; i < HEIGHT; i++) {
        assert_reaches(mirror, rows[i], (size_t)lengths[i] * sizeof(int));
        free(rows[i]);
    }
}

struct names {
    char *plain;
    const signed char *with_sign;
    unsigned char *without_sign;
    const char *empty, *none;
};

FERRY_TYPE(names, struct names, n)
{
    FERRY_STRING(n->plain);
    FERRY_STRING(n->with_sign);
    FERRY_STRING(n->without_sign);
    FERRY_STRING(n->empty);
    FERRY_STRING(n->none);
}

TEST(strings_of_any_char_type_end_at_their_nul)
{
    char plain[] = "one\0hidden";
    const signed char with_sign[] = "two";
    unsigned char without_sign[] = "caf\xc3\xa9";
    struct names names = {plain, with_sign, without_sign, "", NULL};
    ferry_mirror *mirror = SEND(&names, names);
    assert_reaches(mirror, names.plain, sizeof "one");
    assert_not_sent(mirror, &plain[6]);
    assert_reaches(mirror, names.with_sign, sizeof with_sign);
    assert_reaches(mirror, names.without_sign, sizeof without_sign);
    assert_reaches(mirror, names.empty, 1);
    assert_null(kernel_link(mirror, &names.none));
}

struct reader {
    const char *cursor, *text;
    struct reader *self;
};

FERRY_TYPE(reader, struct reader, r)
{
    FERRY_INSIDE(r->cursor); /* before the line that sends its target */
    FERRY_STRING(r->text);
    FERRY_INSIDE(r->self);
}

TEST(inside_points_anywhere_in_what_is_sent)
{
    const char text[] = "a few words";
    struct reader reader = {NULL, text, &reader};
    ferry_mirror *mirror = SEND(&reader, reader);
    assert_null(kernel_link(mirror, &reader.cursor));
    assert_linked(mirror, reader.self);
    for (size_t i = 0; i <= sizeof text; i++) {
        reader.cursor = text + i;
        assert_ok(ferry_push(mirror));
        assert_ptr_equal(kernel_link(mirror, &reader.cursor), on_device(mirror, text) + i);
    }
}

struct variant {
    enum { NUMBER, TEXT, CHILD } tag;
    union {
        uintptr_t number;
        const char *text;
        struct variant *child;
    } as;
};

FERRY_TYPE(variant, struct variant, v)
{
    switch (v->tag) {
    case NUMBER:
        break;
    case TEXT:
        FERRY_STRING(v->as.text);
        break;
    case CHILD:
        FERRY_ONE(v->as.child, variant);
        break;
    }
}

TEST(a_tagged_union_is_a_switch)
{
    struct variant text = {TEXT, {.text = "leaf"}};
    struct variant roots[] = {{NUMBER, {.number = (uintptr_t)&text}}, {CHILD, {.child = &text}}};
    ferry_mirror *mirror = SEND_WITH(roots, variant, 2, 0);
    assert_int_equal(kernel_word(mirror, &roots[0].as), (uintptr_t)&text);
    assert_linked(mirror, roots[1].as.child);
    assert_reaches(mirror, text.as.text, sizeof "leaf");
}

/* Has its length only in the context, so evaluating the count without one would crash. */
FERRY_TYPE(sized_elsewhere, struct vector, v)
{
    FERRY_ARRAY(v->items, *(const int *)FERRY_CONTEXT);
}

TEST(the_context_serves_send_and_push)
{
    int items[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int length = 2;
    struct vector vector = {items, 0};
    ferry_mirror *mirror = SEND_WITH(&vector, sized_elsewhere, 1, .context = &length);
    assert_reaches(mirror, vector.items, 2 * sizeof(int));
    assert_not_sent(mirror, &items[4]);
    length = 8;
    assert_ok(ferry_push(mirror));
    assert_reaches(mirror, vector.items, sizeof items);
}

TEST(the_count_of_null_is_not_evaluated)
{
    struct vector vector = {NULL, -1};
    assert_null(kernel_link(SEND(&vector, sized_elsewhere), &vector.items));
    assert_null(kernel_link(SEND(&vector, vector), &vector.items));
}

TEST(a_count_of_zero_reads_nothing_and_the_host_keeps_its_pointer)
{
    struct node *unreadable = (void *)(test_guarded_page() + host_page_size());
    struct slice slice = {unreadable, 0};
    ferry_mirror *mirror = SEND(&slice, slice);
    assert_int_not_equal(kernel_word(mirror, &slice.nodes), (uintptr_t)unreadable);
    assert_ok(ferry_pull(mirror));
    assert_ok(ferry_push_values(mirror));
    assert_int_not_equal(kernel_word(mirror, &slice.nodes), (uintptr_t)unreadable);
    assert_ok(ferry_pull_range(mirror, &slice, sizeof slice));
    assert_ptr_equal(slice.nodes, unreadable);
}

TEST(an_empty_span_stays_empty)
{
    int *storage = test_pages(sizeof(int));
    struct span span = {storage, storage};
    ferry_mirror *mirror = SEND(&span, span);
    assert_ptr_equal(kernel_link(mirror, &span.begin), kernel_link(mirror, &span.end));
    assert_int_not_equal(kernel_word(mirror, &span.end), (uintptr_t)storage);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(span.begin, storage);
    assert_ptr_equal(span.end, storage);
}

TEST(an_empty_span_within_a_full_one_stays_empty)
{
    int items[4] = {0};
    struct span spans[] = {{items, items + 4}, {items + 2, items + 2}, {items + 4, items + 4}};
    ferry_mirror *mirror = SEND_WITH(spans, span, COUNT_OF(spans), 0);
    assert_ok(ferry_pull(mirror));
    for (size_t i = 1; i < COUNT_OF(spans); i++) {
        assert_ptr_equal(kernel_link(mirror, &spans[i].begin), kernel_link(mirror, &spans[i].end));
        assert_ptr_equal(spans[i].begin, items + 2 * i);
        assert_ptr_equal(spans[i].end, items + 2 * i);
    }
}

TOPIC(links, CASE(one_follows_links_and_keeps_null), CASE(types_may_refer_to_each_other_in_cycles),
      CASE(many_describes_each_element_and_no_more), CASE(array_and_bytes_send_their_length),
      CASE(jagged_rows_are_a_loop), CASE(strings_of_any_char_type_end_at_their_nul),
      CASE(inside_points_anywhere_in_what_is_sent), CASE(a_tagged_union_is_a_switch),
      CASE(the_context_serves_send_and_push), CASE(the_count_of_null_is_not_evaluated),
      CASE(a_count_of_zero_reads_nothing_and_the_host_keeps_its_pointer),
      CASE(an_empty_span_stays_empty), CASE(an_empty_span_within_a_full_one_stays_empty))
