/* Large inputs. Work that grew with the square of one of these would never finish. */
#include "conformance/types.h"
#include "support/dice.h"

#include <stdatomic.h>

enum { MILLION = 1000000 };

TEST(a_long_list_needs_no_stack)
{
    const size_t length = test_scaled((size_t)3 * MILLION);
    struct node *list = make_list(length);
    ferry_mirror *mirror = SEND(list, node);
    assert_linked(mirror, list[length - 2].next);
    kernel_set_int(mirror, &list[length - 1].value, -1);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(list[length - 1].value, -1);
}

static const uint32_t *shuffle(size_t count)
{
    uint32_t *order = test_pages(count * sizeof *order);
    dice rolls = {1};
    for (uint32_t i = 0; i < count; i++) {
        const size_t other = dice_below(&rolls, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* A walk that guesses ahead along a list must not send the nodes that only look like part of it. */
TEST(a_scattered_list_ends_where_it_is_cut)
{
    const size_t count = test_scaled(MILLION);
    const size_t sent = count / 4 * 3;
    struct node *nodes = test_pages(count * sizeof *nodes);
    const uint32_t *order = shuffle(count);
    for (size_t i = 1; i < count; i++)
        nodes[order[i - 1]].next = i == sent ? NULL : &nodes[order[i]];
    for (int threads = 1; threads <= 4; threads *= 4) {
        ferry_mirror *mirror = SEND_WITH(&nodes[order[0]], node, 1, .threads = threads);
        assert_linked(mirror, nodes[order[sent - 2]].next);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(ferry_on_device(mirror, &nodes[order[i]].next) != NULL, i < sent);
    }
}

FERRY_TYPE(included_node, struct node, n)
{
    FERRY_INSIDE(n->next);
    FERRY_INCLUDE(n->next, included_node, 1);
}

TEST(a_long_chain_of_includes_needs_no_stack)
{
    const size_t length = test_scaled(MILLION);
    struct node *list = make_list(length);
    ferry_mirror *mirror = SEND(list, included_node);
    assert_linked(mirror, list[length - 2].next);
}

struct roster {
    void **entries;
    size_t count, stride;
};

/* Every `stride`th entry is a name, and the rest are nodes. */
FERRY_TYPE(roster, struct roster, r)
{
    FERRY_ARRAY(r->entries, r->count);
    for (size_t i = 0; i < r->count; i++)
        if (i % r->stride == 0)
            FERRY_STRING(r->entries[i]);
        else
            FERRY_ONE(r->entries[i], node);
}

static void check_roster(size_t count, size_t stride, int threads)
{
    struct node *nodes = test_pages(2 * count * sizeof *nodes);
    void **pages = test_pages((count + 3) * sizeof *pages);
    struct roster roster = {pages + 3, count, stride};
    for (size_t i = 0; i < count; i++)
        roster.entries[i] = i % 5 == 4 ? NULL : &nodes[2 * i];
    ferry_mirror *mirror = SEND_WITH(&roster, roster, 1, .threads = threads);
    void **seen = test_pages(count * sizeof *seen);
    assert_true(target_read(seen, on_device(mirror, roster.entries), count * sizeof *seen));
    for (size_t i = 0; i < count; i++) {
        const void *entry = roster.entries[i];
        assert_ptr_equal(target_decode_link(mirror, (uintptr_t)seen[i]),
                         entry ? on_device(mirror, entry) : NULL);
        assert_int_equal(ferry_on_device(mirror, &nodes[2 * i].next) != NULL,
                         entry && i % stride != 0);
    }
}

TEST(a_long_array_of_links_may_be_described_by_several_lines)
{
    static const size_t strides[] = {1, 2, 700, MILLION};
    for (size_t i = 0; i < COUNT_OF(strides); i++)
        for (int threads = 1; threads <= 4; threads *= 4)
            check_roster(5000 + test_scaled(50000), strides[i], threads);
}

struct vertex {
    struct vertex **neighbours;
    size_t degree;
};

struct named_vertex {
    struct vertex base;
    const char *name;
};

/* The first neighbour is seen as the larger type, so many vertices are reached as both. */
FERRY_DECLARE(named_vertex, struct named_vertex);
FERRY_TYPE(vertex, struct vertex, v)
{
    FERRY_ARRAY(v->neighbours, v->degree);
    FERRY_ONE(((struct named_vertex **)v->neighbours)[0], named_vertex);
    for (size_t i = 1; i < v->degree; i++)
        FERRY_ONE(v->neighbours[i], vertex);
}

FERRY_TYPE(named_vertex, struct named_vertex, v)
{
    FERRY_INCLUDE(&v->base, vertex, 1);
    FERRY_STRING(v->name);
}

TEST(a_graph_with_far_lists_of_neighbours_is_sent_whole)
{
    enum { DEGREE = 6 };
    const size_t count = 20000 + test_scaled(50000);
    struct named_vertex *vertices = test_pages(count * sizeof *vertices);
    struct vertex **lists = test_pages(count * DEGREE * sizeof *lists);
    const uint32_t *order = shuffle(count);
    dice rolls = {2};
    for (size_t i = 0; i < count; i++) {
        struct vertex **list = &lists[(size_t)order[i] * DEGREE];
        vertices[i] = (struct named_vertex){{list, DEGREE}, "name"};
        list[0] = &vertices[order[i]].base;
        list[1] = &vertices[(i + 1) % count].base;
        for (size_t j = 2; j < DEGREE; j++)
            list[j] = &vertices[dice_below(&rolls, count)].base;
    }
    for (int threads = 1; threads <= 4; threads *= 4) {
        ferry_mirror *mirror = SEND_WITH(&vertices->base, vertex, 1, .threads = threads);
        void **seen = test_pages(count * DEGREE * sizeof *seen);
        assert_true(target_read(seen, on_device(mirror, lists), count * DEGREE * sizeof *seen));
        for (size_t i = 0; i < count * DEGREE; i++)
            assert_ptr_equal(target_decode_link(mirror, (uintptr_t)seen[i]),
                             on_device(mirror, lists[i]));
        for (size_t i = 0; i < count; i++)
            assert_non_null(ferry_on_device(mirror, &vertices[i].name));
    }
}

/* Where each of many views of one array begins. All end where the array does. */
enum order { SAME, SHRINKING, GROWING, ORDERS };

static size_t view_begin(enum order order, size_t view, size_t count)
{
    const size_t begins[ORDERS] = {0, view, count - 1 - view};
    return begins[order];
}

TEST(a_string_and_its_suffixes_are_measured_once)
{
    const size_t count = test_scaled(MILLION);
    const size_t length = 8 * count;
    const char *text = memset(test_pages(length + 1), 'a', length);
    struct label *labels = test_pages(count * sizeof *labels);
    for (enum order order = SAME; order < ORDERS; order++) {
        for (size_t i = 0; i < count; i++)
            labels[i].text = text + view_begin(order, i, count);
        ferry_mirror *mirror = SEND_WITH(labels, label, count, 0);
        assert_linked(mirror, labels[count / 2].text);
        assert_true(device_bytes_equal(on_device(mirror, text), text, length + 1));
    }
}

TEST(long_strings_that_many_objects_name_are_noted_once)
{
    const size_t count = test_scaled(MILLION), length = 6000;
    char *texts = memset(test_pages(2 * length), 'a', 2 * length);
    texts[length - 1] = texts[2 * length - 1] = '\0';
    struct label *labels = test_pages(count * sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[i].text = texts + i % 2 * length;
    ferry_mirror *mirror = SEND_WITH(labels, label, count, .threads = 1);
    assert_linked(mirror, labels[count - 1].text);
    assert_in_range(ferry_mirror_footprint(mirror).walk_bytes, 1, count * sizeof *labels + MILLION);
}

TEST(an_array_and_its_suffixes_are_marked_once)
{
    const size_t count = test_scaled(MILLION);
    const size_t length = 4 * count;
    int *items = memset(test_pages(length * sizeof *items), 1, length * sizeof *items);
    struct vector *vectors = test_pages(count * sizeof *vectors);
    for (enum order order = SAME; order < ORDERS; order++) {
        for (size_t i = 0; i < count; i++) {
            const size_t begin = view_begin(order, i, count);
            vectors[i] = (struct vector){items + begin, (int64_t)(length - begin)};
        }
        ferry_mirror *mirror = SEND_WITH(vectors, vector, count, 0);
        assert_linked(mirror, vectors[count / 2].items);
        assert_true(device_bytes_equal(on_device(mirror, items), items, length * sizeof *items));
    }
}

FERRY_TYPE(tallied_node, struct node, n)
{
    atomic_fetch_add_explicit((atomic_size_t *)FERRY_CONTEXT, 1, memory_order_relaxed);
    FERRY_ONE(n->next, tallied_node);
}

FERRY_TYPE(tallied_slice, struct slice, s)
{
    FERRY_MANY(s->nodes, tallied_node, s->count);
}

TEST(a_described_array_and_its_suffixes_are_walked_once)
{
    const size_t count = test_scaled(MILLION);
    struct node *nodes = make_list(count);
    struct slice *slices = test_pages(count * sizeof *slices);
    for (enum order order = SAME; order < ORDERS; order++) {
        for (size_t i = 0; i < count; i++) {
            const size_t begin = view_begin(order, i, count);
            slices[i] = (struct slice){nodes + begin, count - begin};
        }
        atomic_size_t visits = 0;
        ferry_mirror *mirror = SEND_WITH(slices, tallied_slice, count, .context = &visits);
        assert_linked(mirror, nodes[count - 2].next);
        assert_in_range(visits, count, 2 * count); /* threads that race may repeat a few */
    }
}

static size_t side_tables(const ferry_mirror *mirror)
{
    const ferry_footprint footprint = ferry_mirror_footprint(mirror);
    return footprint.table_bytes + footprint.walk_bytes;
}

TEST(sparse_headers_are_a_small_job)
{
    const size_t count = sizeof(void *) > 4 && !test_is_short() ? 20000 : 100;
    const size_t stride = 2 * MIB / sizeof(struct node);
    struct node *nodes = test_pages(count * 2 * MIB);
    for (size_t i = 1; i < count; i++)
        nodes[(i - 1) * stride].next = &nodes[i * stride];
    ferry_mirror *mirror = SEND(nodes, node);
    assert_linked(mirror, nodes[(count - 2) * stride].next);
    assert_in_range(ferry_mirror_footprint(mirror).device_bytes, count * sizeof *nodes,
                    2 * count * sizeof *nodes);
    /* Less than the pages that the headers themselves take. */
    assert_in_range(side_tables(mirror), 1, count * 4 * KIB + 4 * MIB);
}

struct tree {
    struct tree *left, *right;
    int64_t key, value;
};

FERRY_TYPE(tree, struct tree, t)
{
    FERRY_ONE(t->left, tree);
    FERRY_ONE(t->right, tree);
}

/* A complete binary tree whose nodes lie in random order. */
static struct tree *make_scattered_tree(size_t count)
{
    struct tree *nodes = test_pages(count * sizeof *nodes);
    const uint32_t *order = shuffle(count);
    for (size_t i = 1; i < count; i++) {
        struct tree *parent = &nodes[order[(i - 1) / 2]];
        *(i % 2 ? &parent->left : &parent->right) = &nodes[order[i]];
    }
    return &nodes[order[0]];
}

TEST(a_mirror_of_a_few_objects_keeps_under_a_kibibyte)
{
    assert_in_range(ferry_mirror_footprint(SEND(make_scattered_tree(3), tree)).table_bytes, 1,
                    KIB - 1);
}

TEST(side_tables_take_at_most_a_quarter_of_a_big_tree)
{
    if (test_is_short())
        skip();
    const size_t count = (size_t)4 * MILLION;
    const size_t size = count * sizeof(struct tree);
    ferry_mirror *mirror = SEND(make_scattered_tree(count), tree);
    assert_in_range(ferry_mirror_footprint(mirror).device_bytes, size, size + 4 * KIB);
    /* The tables grow with the granules, and a 4-byte pointer makes twice as many. */
    assert_in_range(side_tables(mirror), 1, size / 4 * (8 / sizeof(void *)));
}

TOPIC(scale, CASE(a_long_list_needs_no_stack), CASE(a_scattered_list_ends_where_it_is_cut),
      CASE(a_long_chain_of_includes_needs_no_stack),
      CASE(a_long_array_of_links_may_be_described_by_several_lines),
      CASE(a_graph_with_far_lists_of_neighbours_is_sent_whole),
      CASE(a_string_and_its_suffixes_are_measured_once),
      CASE(long_strings_that_many_objects_name_are_noted_once),
      CASE(an_array_and_its_suffixes_are_marked_once),
      CASE(a_described_array_and_its_suffixes_are_walked_once),
      CASE(sparse_headers_are_a_small_job), CASE(a_mirror_of_a_few_objects_keeps_under_a_kibibyte),
      CASE(side_tables_take_at_most_a_quarter_of_a_big_tree))
