/* ferry_bench cliffs: one tree, described in ways that should all cost the same. */
#include "kernel.h"
#include "session.h"

enum { NODES = 2000000, ROUNDS = 7 };

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->links[0], node);
    FERRY_ONE(n->links[1], node);
}

/* As a program's state holds a container, which holds the nodes. */
struct state {
    struct wrapper *tree;
};

struct wrapper {
    struct node *root;
    size_t count;
};

FERRY_TYPE(wrapper, struct wrapper, w)
{
    FERRY_ONE(w->root, node);
}

FERRY_TYPE(state, struct state, s)
{
    FERRY_ONE(s->tree, wrapper);
}

/* Fifty types in a grid that wraps around. A left link leads down, and a right link across. */
/* clang-format off */
#define GRID_ROW(X, row, below) \
    X(row, below, 0, 1) X(row, below, 1, 2) X(row, below, 2, 3) X(row, below, 3, 4) \
    X(row, below, 4, 5) X(row, below, 5, 6) X(row, below, 6, 7) X(row, below, 7, 8) \
    X(row, below, 8, 9) X(row, below, 9, 0)
#define GRID(X) \
    GRID_ROW(X, 0, 1) GRID_ROW(X, 1, 2) GRID_ROW(X, 2, 3) GRID_ROW(X, 3, 4) GRID_ROW(X, 4, 0)
/* clang-format on */

#define DECLARE(row, below, column, beside) FERRY_DECLARE(node_##row##column, struct node);
#define DESCRIBE(row, below, column, beside)          \
    FERRY_TYPE(node_##row##column, struct node, n)    \
    {                                                 \
        FERRY_ONE(n->links[0], node_##below##column); \
        FERRY_ONE(n->links[1], node_##row##beside);   \
    }

GRID(DECLARE)
GRID(DESCRIBE)

static ferry_mirror *send_plainly(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, node, 1, how);
}

static ferry_mirror *send_wrapped(ferry_device *device, void *root, const ferry_send_options *how)
{
    static struct wrapper tree;
    static struct state above = {&tree};
    tree.root = root;
    return ferry_send_with(device, &above, state, 1, how);
}

static ferry_mirror *send_as_fifty(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, node_00, 1, how);
}

static const struct {
    const char *name;
    sender *send;
} ways[] = {{"send of one type", send_plainly},
            {"send under a wrapper", send_wrapped},
            {"send as 50 types", send_as_fifty}};

enum { WAYS = sizeof ways / sizeof *ways };

/* The ways take turns, since the differences are smaller than a machine's drift. */
static void compare_ways(session *s, int threads)
{
    const size_t rounds = options.quick ? 1 : ROUNDS;
    double seconds[WAYS][ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        for (size_t way = 0; way < WAYS; way++) {
            s->send = ways[way].send;
            const double start = now();
            send_mirror(s, threads);
            seconds[way][round] = now() - start;
            if (round == 0)
                check_mirror(s);
            close_mirror(s);
        }
    }
    for (size_t way = 1; way < WAYS; way++)
        report(&(result){.operation = ways[way].name,
                         .size = s->work.objects,
                         .threads = threads,
                         .ferry = median_of(seconds[way], rounds),
                         .baseline = median_of(seconds[0], rounds),
                         .against = ways[0].name,
                         .compare = AS_LONG,
                         .wanted.must = 1.15});
}

static void measure(const void *data)
{
    session s = session_build(data, unless_quick(NODES));
    s.device = take_turn();
    for (size_t i = 0; i < options.thread_count; i++)
        compare_ways(&s, options.threads[i]);
    require_ok(ferry_close(s.device));
}

static const bench_case cases[] = {
    {"ordered", "tree of 2M nodes, in the order of allocation", measure, &ordered_tree},
    {"tree", "the same, scattered over the heap", measure, &scattered_tree},
    {0}};

const command cliffs_command = {"cliffs", "a tree under a wrapper struct, or as 50 types", cases};
