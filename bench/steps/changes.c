/* What it costs to bring back only what a kernel changed. */
#include "steps.h"

/* A tree and its mirror. The nodes are listed in no order, and a kernel changes the first few. */
static struct {
    ferry_device *device;
    struct node *root;
    void **nodes;
    size_t count;
    uint64_t sum; /* of the values, as it should be */
    ferry_mirror *mirror;
    struct node **remote_nodes;
} tree;

static void list_nodes(struct node *node)
{
    tree.nodes[tree.count++] = node;
    tree.sum += node->value;
    for (int side = 0; side < 2; side++)
        if (node->links[side])
            list_nodes(node->links[side]);
}

static void build_tree(size_t count)
{
    tree.root = scattered_tree.build(count);
    tree.nodes = require_memory(calloc(count, sizeof *tree.nodes));
    tree.count = 0;
    tree.sum = 0;
    list_nodes(tree.root);
    shuffle(tree.nodes, count);
}

static ferry_mirror *send(bool tracked)
{
    const ferry_send_options how = {.track_changes = tracked};
    return require_sent(scattered_tree.send(tree.device, tree.root, &how));
}

/* A kernel will change up to `most` nodes. */
static void open_mirror(bool tracked, size_t most)
{
    tree.mirror = send(tracked);
    void **remote = require_memory(calloc(most, sizeof *remote));
    for (size_t i = 0; i < most; i++)
        remote[i] = require_made(ferry_on_device(tree.mirror, tree.nodes[i]));
    tree.remote_nodes = raw_alloc(tree.device, most * sizeof *remote);
    raw_upload(tree.device, tree.remote_nodes, remote, most * sizeof *remote);
    raw_wait(tree.device);
    free(remote);
}

static void close_mirror(void)
{
    require_ok(ferry_release(tree.mirror));
    raw_free(tree.device, tree.remote_nodes);
    uint64_t sum = 0;
    for (size_t i = 0; i < tree.count; i++)
        sum += ((const struct node *)tree.nodes[i])->value;
    require(sum == tree.sum, "the values came back wrong");
}

typedef struct pulling {
    ferry_status (*pull)(ferry_mirror *mirror);
    size_t changed;
} pulling;

static double try_pull(void *context)
{
    const pulling *how = context;
    const struct node *last = tree.nodes[how->changed - 1];
    const uint64_t before = last->value;
    raise_values(tree.device, tree.remote_nodes, how->changed);
    tree.sum += how->changed;
    TIME(seconds, require_ok(how->pull(tree.mirror)));
    require(last->value == before + 1, "a value did not come back");
    return seconds;
}

static double time_sending(bool tracked)
{
    TIME(seconds, require_ok(ferry_release(send(tracked))));
    return seconds;
}

/* ---- Beside a whole pull --------------------------------------------------------------------- */

enum { SHARES = 3, SEND_ROUNDS = 7 };

static void time_pulls(bool tracked, const size_t changed[SHARES], double seconds[SHARES])
{
    open_mirror(tracked, tree.count);
    for (size_t i = 0; i < SHARES; i++) {
        pulling how = {tracked ? ferry_pull_changes : ferry_pull, changed[i]};
        try_pull(&how);
        seconds[i] = median(try_pull, &how);
    }
    close_mirror();
}

static void compare_sends(void)
{
    const size_t rounds = options.quick ? 1 : SEND_ROUNDS;
    double plain[SEND_ROUNDS], tracked[SEND_ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        plain[round] = time_sending(false);
        tracked[round] = time_sending(true);
    }
    report(&(result){"send, with track_changes", tree.count, options.cores,
                     median_of(tracked, rounds), median_of(plain, rounds), "a send without",
                     AS_LONG, on_gpu(tree.device, 1.1, 0)});
}

void measure_changes(const void *unused)
{
    (void)unused;
    build_tree(unless_quick(TREE_NODES));
    tree.device = take_turn_with_kernels();
    const size_t changed[SHARES] = {unless_quick(1000), tree.count / 100, tree.count};
    const target wanted[SHARES] = {{15, 40}, {6, 12}, {0.7, 1}};
    double whole[SHARES], only[SHARES];
    time_pulls(false, changed, whole);
    time_pulls(true, changed, only);
    for (size_t i = 0; i < SHARES; i++) {
        const phrase operation = phrase_of("pull_changes of %zu", changed[i]);
        report(&(result){operation.text, tree.count, options.cores, only[i], whole[i], "ferry_pull",
                         AS_FAST, on_gpu(tree.device, wanted[i].must, wanted[i].aim)});
    }
    compare_sends();
    require_ok(ferry_close(tree.device));
}

/* ---- Each call at three sizes ---------------------------------------------------------------- */

static size_t a_hundredth(void)
{
    return (tree.count + 99) / 100;
}

static void set_up(ferry_device *device, size_t count)
{
    require(!raw_is_opencl(device), "this case has kernels for cpu and cuda only");
    tree.device = device;
    build_tree(count);
    open_mirror(true, a_hundredth());
}

static void tear_down(void)
{
    close_mirror();
    free(tree.nodes);
}

static double time_tracked_send(void)
{
    return time_sending(true);
}

static double time_tracked_push(void)
{
    TIME(seconds, require_ok(ferry_push_values(tree.mirror)));
    return seconds;
}

static double time_one_change(void)
{
    return try_pull(&(pulling){ferry_pull_changes, 1});
}

static double time_some_changes(void)
{
    return try_pull(&(pulling){ferry_pull_changes, a_hundredth()});
}

static double time_whole_pull(void)
{
    return try_pull(&(pulling){ferry_pull, a_hundredth()});
}

/* The host's edit is lost, as close_mirror checks. */
static double time_overwriting(void)
{
    ((struct node *)tree.nodes[tree.count - 1])->value++;
    return try_pull(&(pulling){ferry_pull_overwriting, a_hundredth()});
}

static const call calls[] = {
    {"send + release", .timed = time_tracked_send},
    {"push_values", .timed = time_tracked_push},
    {"pull_changes, one node", .timed = time_one_change},
    {"pull_changes, 1% of the nodes", .timed = time_some_changes},
    {"pull, the same", .timed = time_whole_pull},
    {"pull_overwriting, the same", .timed = time_overwriting},
    {0},
};

const call_group tracked_calls = {500000, set_up, tear_down, calls};
