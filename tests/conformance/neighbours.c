/* Allocators with no headers put blocks side by side, so one's end is the next one's start. A
 * pointer there must not keep an unlinked neighbour in the mirror. */
#include "conformance/shapes.h"

enum { JUNK = 0x6b, OWN_COUNT = 4 };

struct street {
    struct vector dropped, empty;
    struct span span;
    int *found;
    int64_t found_count;
    struct node *list;
};

FERRY_TYPE(street, struct street, s)
{
    FERRY_INCLUDE(&s->dropped, vector, 1);
    FERRY_INCLUDE(&s->empty, vector, 1);
    FERRY_INCLUDE(&s->span, span, 1);
    FERRY_RESULT
    {
        FERRY_ARRAY(s->found, s->found_count);
    }
    FERRY_ONE(s->list, node);
}

/* Each puts a pointer of the street's against a block of `count` numbers. */
static void put_an_empty_array_behind(struct street *street, int *block, int64_t count)
{
    street->empty.items = block + count;
}

static void put_an_empty_span_behind(struct street *street, int *block, int64_t count)
{
    street->span = (struct span){block + count, block + count};
}

static void put_a_full_span_before(struct street *street, int *block, int64_t count)
{
    (void)count;
    street->span = (struct span){block - OWN_COUNT, block};
}

typedef struct variation {
    void (*put)(struct street *street, int *block, int64_t count);
    ferry_status (*call)(ferry_mirror *mirror);
    int64_t count;
    bool is_result;
    size_t ballast;
} variation;

static void unlink_and_reuse(variation how)
{
    const size_t size = (size_t)how.count * sizeof(int);
    unsigned char *pages = MADE(host_map(128 * KIB));
    int *block = (int *)(void *)pages + OWN_COUNT;
    struct street street = {.list = make_ballast(how.ballast)};
    int **link = how.is_result ? &street.found : &street.dropped.items;
    *link = block;
    street.found_count = street.dropped.count = how.count;
    how.put(&street, block, how.count);
    ferry_mirror *mirror = MADE(ferry_send(test_device(), &street, street));
    kernel_set_word(mirror, link, 0);
    assert_ok(ferry_pull(mirror));

    struct street wanted = street;
    memset(block, JUNK, size);
    assert_ok(how.call(mirror));
    kernel_write(mirror, &street.found_count, &(int64_t){0}, sizeof(int64_t));
    wanted.found_count = 0;
    assert_ok(ferry_pull(mirror));
    assert_memory_equal(&street, &wanted, sizeof wanted);
    for (size_t at = 0; at < size; at++)
        assert_int_equal(((unsigned char *)block)[at], JUNK);
    assert_ok(ferry_release(mirror));
    assert_true(host_unmap(pages, 128 * KIB));
}

static void try_variations(void (*put)(struct street *, int *, int64_t))
{
    ferry_status (*const calls[])(ferry_mirror *) = {ferry_pull, ferry_pull_overwriting,
                                                     ferry_push_values};
    const int64_t counts[] = {2, 4, 500, 20000};
    for (size_t call = 0; call < COUNT_OF(calls); call++)
        for (size_t i = 0; i < 4 * COUNT_OF(counts); i++)
            unlink_and_reuse(
                (variation){put, calls[call], counts[i / 4], i % 2, i / 2 % 2 ? LONG_LIST : 0});
}

TEST(an_empty_array_does_not_hold_the_block_before_it)
{
    try_variations(put_an_empty_array_behind);
}

TEST(an_empty_span_does_not_hold_the_block_before_it)
{
    try_variations(put_an_empty_span_behind);
}

TEST(an_end_pointer_does_not_hold_the_block_after_it)
{
    try_variations(put_a_full_span_before);
}

TEST(an_empty_array_still_moves_once_its_neighbour_has_left)
{
    int *block = test_pages(host_page_size());
    struct vector rows[] = {{block, 4}, {block + 4, 0}, {block + 64, 4}};
    ferry_mirror *mirror = SEND_WITH(rows, vector, 3, 0);
    kernel_set_word(mirror, &rows[0].items, 0);
    assert_ok(ferry_pull(mirror));
    kernel_swap(mirror, &rows[1], &rows[2], sizeof *rows);
    assert_ok(ferry_pull(mirror));
    assert_true(rows[1].items == block + 64 && rows[2].items == block + 4);
}

/* In one buffer, an empty row has the address of the next. */
TEST(a_row_that_is_emptied_stays_though_it_touches_others)
{
    int *buffer = test_pages(host_page_size());
    struct vector rows[] = {{buffer, 4}, {buffer + 4, 0}, {buffer + 4, 4}};
    ferry_mirror *mirror = SEND_WITH(rows, vector, 3, 0);
    kernel_write(mirror, &rows[2].count, &(int64_t){0}, sizeof(int64_t));
    assert_ok(ferry_pull(mirror));
    kernel_set_int(mirror, &buffer[7], 9);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(buffer[7], 9);
}

TEST(a_row_that_is_used_up_stays_though_an_empty_one_follows)
{
    const int64_t counts[] = {4, 4000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int *buffer = test_pages(64 * KIB), *end = buffer + counts[i];
        struct vector rows[] = {{buffer, counts[i]}, {end, 0}, {end, 0}};
        ferry_mirror *mirror = SEND_WITH(rows, vector, 3, 0);
        kernel_set_link(mirror, &rows->items, on_device(mirror, end - 1) + sizeof *end);
        kernel_write(mirror, &rows->count, &(int64_t){0}, sizeof(int64_t));
        assert_ok(ferry_pull(mirror));
        kernel_set_int(mirror, end - 1, 9);
        assert_ok(ferry_pull(mirror));
        kernel_relink(mirror, &rows->items, buffer);
        kernel_write(mirror, &rows->count, &counts[i], sizeof(int64_t));
        assert_ok(ferry_pull(mirror));
        assert_true(rows->items == buffer && end[-1] == 9);
    }
}

struct stack {
    int64_t depth;
    int *top;
    int items[];
};

FERRY_TYPE(stack, struct stack, s)
{
    FERRY_INSIDE(s->top);
    FERRY_INCLUDE_BYTES(s->items, s->depth * (int64_t)sizeof *s->items);
}

TEST(a_flexible_array_that_is_emptied_stays)
{
    struct stack *stack = test_pages(host_page_size());
    stack->depth = 8;
    stack->top = stack->items + 8;
    ferry_mirror *mirror = SEND(stack, stack);
    kernel_write(mirror, &stack->depth, &(int64_t){0}, sizeof(int64_t));
    kernel_relink(mirror, &stack->top, stack->items);
    assert_ok(ferry_pull(mirror));
    kernel_set_int(mirror, &stack->items[7], 9);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(stack->items[7], 9);
}

TOPIC(neighbours, CASE(an_empty_array_does_not_hold_the_block_before_it),
      CASE(an_empty_span_does_not_hold_the_block_before_it),
      CASE(an_end_pointer_does_not_hold_the_block_after_it),
      CASE(an_empty_array_still_moves_once_its_neighbour_has_left),
      CASE(a_row_that_is_emptied_stays_though_it_touches_others),
      CASE(a_row_that_is_used_up_stays_though_an_empty_one_follows),
      CASE(a_flexible_array_that_is_emptied_stays))
