/* Common shapes stay on the fast paths. These count steps, and time nothing. */
#include "mirror/trace/trace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { COUNT = 20000, CHILDREN = 3 };

struct node {
    struct node *left, *right, *parent;
    const char *name;
    float *weights;
    size_t weight_count;
};

struct wrapper {
    struct node *root;
};

struct base {
    size_t kind;
};

struct group {
    struct base base;
    size_t count;
    struct base **children;
};

static size_t runs; /* of any description */

FERRY_TYPE(node, struct node, n)
{
    runs++;
    FERRY_ONE(n->left, node);
    FERRY_ONE(n->right, node);
    FERRY_ONE(n->parent, node);
    FERRY_STRING(n->name);
    FERRY_ARRAY(n->weights, n->weight_count);
}

FERRY_TYPE(wrapper, struct wrapper, w)
{
    FERRY_ONE(w->root, node);
}

/* Each level of a tree is of the next type, and only its children are followed. */
#define LEVEL(own, next)              \
    FERRY_DECLARE(next, struct node); \
    FERRY_TYPE(own, struct node, n)   \
    {                                 \
        runs++;                       \
        FERRY_ONE(n->left, next);     \
        FERRY_ONE(n->right, next);    \
    }
LEVEL(first, second) /* ferry-lint: ignore undescribed-pointer */
LEVEL(second, third) /* ferry-lint: ignore undescribed-pointer */
LEVEL(third, fourth) /* ferry-lint: ignore undescribed-pointer */
LEVEL(fourth, first) /* ferry-lint: ignore undescribed-pointer */

FERRY_DECLARE(base, struct base);

FERRY_TYPE(group, struct group, g)
{
    FERRY_ARRAY(g->children, g->count);
    for (size_t i = 0; i < g->count; i++)
        FERRY_ONE(g->children[i], base);
}

FERRY_TYPE(base, struct base, b)
{
    runs++;
    if (b->kind)
        FERRY_INCLUDE(b, group, 1);
}

static struct node nodes[COUNT];
static struct group groups[COUNT];
static struct base *children[COUNT];
static float weights[COUNT];

static int build(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT; i++) {
        nodes[i] = (struct node){2 * i + 1 < COUNT ? &nodes[2 * i + 1] : NULL,
                                 2 * i + 2 < COUNT ? &nodes[2 * i + 2] : NULL,
                                 i ? &nodes[(i - 1) / 2] : NULL,
                                 i % 2 ? "odd" : "even",
                                 &weights[i],
                                 1};
        const size_t first_child = fy_min(CHILDREN * i + 1, COUNT);
        const size_t count = fy_min(CHILDREN, COUNT - first_child);
        groups[i] = (struct group){{count > 0}, count, &children[first_child]};
        children[i] = &groups[i].base;
    }
    return 0;
}

/* Only objects that run over a leaf's end, and the first of each shape, may take the general code.
 */
static void assert_fast(const ferry_site *site, const void *root, int64_t count)
{
    static fy_marks marks;
    runs = 0;
    assert_int_equal(fy_marks_init(&marks), FERRY_OK);
    assert_int_equal(fy_trace(&marks, &(fy_roots){*site, root, .count = count},
                              (fy_trace_options){.threads = 1}),
                     FERRY_OK);
    assert_int_equal(runs, COUNT);
    assert_in_range(marks.detours, 0, COUNT / 20);
    fy_marks_free(&marks);
}

static void a_tree_with_parents_strings_and_arrays(void **state)
{
    (void)state;
    assert_fast(ferry_root_site_node(), nodes, 1);
}

static void the_same_under_a_wrapper(void **state)
{
    (void)state;
    assert_fast(ferry_root_site_wrapper(), &(struct wrapper){nodes}, 1);
}

static void the_same_as_an_array(void **state)
{
    (void)state;
    assert_fast(ferry_root_site_node(), nodes, COUNT);
}

static void a_tree_of_several_types(void **state)
{
    (void)state;
    assert_fast(ferry_root_site_first(), nodes, 1);
}

static void derived_structs_with_arrays_of_pointers(void **state)
{
    (void)state;
    assert_fast(ferry_root_site_base(), groups, 1);
}

static uintptr_t last_leaf;
static size_t changes_of_leaf;

FERRY_TYPE(watched, struct node, n) /* ferry-lint: ignore undescribed-pointer */
{
    changes_of_leaf += (uintptr_t)n / FY_LEAF_SPAN != last_leaf;
    last_leaf = (uintptr_t)n / FY_LEAF_SPAN;
    FERRY_ONE(n->left, watched);
    FERRY_ONE(n->right, watched);
}

/* As a recursive builder leaves it, which allocates a node before its children or after them. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static struct node *lay_out(struct node *first, size_t count, bool parent_first)
{
    if (count == 0)
        return NULL;
    struct node *parent = parent_first ? first : first + count - 1;
    struct node *below = first + parent_first;
    *parent = (struct node){.left = lay_out(below, count / 2, parent_first),
                            .right = lay_out(below + count / 2, (count - 1) / 2, parent_first)};
    return parent;
}

static void an_ordered_heap_is_read_leaf_by_leaf_in_either_direction(void **state)
{
    (void)state;
    static struct node heap[COUNT];
    static fy_marks marks;
    for (int parent_first = 0; parent_first <= 1; parent_first++) {
        const fy_roots roots = {*ferry_root_site_watched(), lay_out(heap, COUNT, parent_first),
                                .count = 1};
        changes_of_leaf = 0;
        assert_int_equal(fy_marks_init(&marks), FERRY_OK);
        assert_int_equal(fy_trace(&marks, &roots, (fy_trace_options){.threads = 1}), FERRY_OK);
        assert_in_range(changes_of_leaf, sizeof heap / FY_LEAF_SPAN, marks.leaf_count * 5 / 4);
        fy_marks_free(&marks);
    }
}

static size_t runs_in_pull(ferry_mirror *mirror)
{
    runs = 0;
    assert_int_equal(ferry_pull(mirror), FERRY_OK);
    return runs;
}

/* On cpu the host can play the kernel. */
static void a_pull_runs_descriptions_once_and_only_after_relinking(void **state)
{
    (void)state;
    ferry_device *device = ferry_open("cpu");
    ferry_mirror *mirror =
        ferry_send_with(device, nodes, node, 1, &(ferry_send_options){.threads = 1});
    struct node *root = ferry_root(mirror);
    root->left->weights[0] = 2;
    assert_int_equal(runs_in_pull(mirror), 0);
    assert_true(weights[1] == 2);

    struct node *left = root->left;
    root->left = root->right;
    root->right = left;
    root->right->weights = NULL;
    root->right->weight_count = (uintptr_t)root + (1U << 30); /* a number like an address */
    assert_int_equal(runs_in_pull(mirror), COUNT);
    assert_ptr_equal(nodes[0].left, &nodes[2]);
    assert_int_equal(ferry_release(mirror), FERRY_OK);
    assert_int_equal(ferry_close(device), FERRY_OK);
}

struct glossary {
    size_t step;
    const char *words[COUNT];
};

FERRY_TYPE(glossary, struct glossary, g)
{
    runs++;
    for (size_t i = 0; i < COUNT; i++)
        FERRY_STRING(g->words[i]);
}

/* A pull looks for unlinked objects unasked only where that is cheap. */
static void one_object_with_many_strings_is_not_taken_for_a_small_job(void **state)
{
    (void)state;
    static struct glossary glossary;
    static char words[COUNT][4];
    for (size_t i = 0; i < COUNT; i++)
        glossary.words[i] = memset(words[i], 'a', 3);
    ferry_device *device = ferry_open("cpu");
    ferry_mirror *mirror =
        ferry_send_with(device, &glossary, glossary, 1, &(ferry_send_options){.threads = 1});
    ((struct glossary *)ferry_root(mirror))->step++;
    assert_int_equal(runs_in_pull(mirror), 0);
    assert_int_equal(glossary.step, 1);
    assert_int_equal(ferry_release(mirror), FERRY_OK);
    assert_int_equal(ferry_close(device), FERRY_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_with_parents_strings_and_arrays),
        cmocka_unit_test(the_same_under_a_wrapper),
        cmocka_unit_test(the_same_as_an_array),
        cmocka_unit_test(a_tree_of_several_types),
        cmocka_unit_test(derived_structs_with_arrays_of_pointers),
        cmocka_unit_test(an_ordered_heap_is_read_leaf_by_leaf_in_either_direction),
        cmocka_unit_test(one_object_with_many_strings_is_not_taken_for_a_small_job),
        cmocka_unit_test(a_pull_runs_descriptions_once_and_only_after_relinking)};
    return cmocka_run_group_tests(tests, build, NULL);
}
