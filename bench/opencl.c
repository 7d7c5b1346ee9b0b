/* ferry_bench opencl: large transfers on an OpenCL device with SVM, beside the chosen device. */
#include "bench.h"
#include "kernel.h"
#include "raw.h"
#include "report.h"

enum { FULL_SIZE = 256 << 20, QUICK_SIZE = 3 << 20 };

struct node {
    struct node *children[2];
    uint64_t values[2];
};

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->children[0], node);
    FERRY_ONE(n->children[1], node);
}

struct array {
    char *bytes;
    size_t size;
};

FERRY_TYPE(array, struct array, a)
{
    FERRY_ARRAY(a->bytes, a->size);
}

/* The tree's nodes lie in one block, so it is the array too. */
typedef struct rig {
    ferry_device *device;
    struct node *tree;
    struct array array;
    const void *original;

    /* For the row in hand. */
    ferry_mirror *(*send)(struct rig *on);
    ferry_mirror *mirror;
    void *to, *from;
    char *versions[2]; /* of the mirror's block: with the original values, and with zeros */
    size_t pulls;
} rig;

static ferry_mirror *send_tree(rig *on)
{
    return ferry_send(on->device, on->tree, node);
}

static ferry_mirror *send_array(rig *on)
{
    return ferry_send(on->device, &on->array, array);
}

static double time_send(void *context)
{
    rig *on = context;
    require_ok(ferry_release(on->mirror));
    const double start = now();
    on->mirror = require_sent(on->send(on));
    return now() - start;
}

/* In place of a kernel, the block takes the version that the host does not have. */
static double time_pull(void *context)
{
    rig *on = context;
    const ferry_place block = ferry_where(ferry_root(on->mirror));
    require_ok(ferry_copy(block.base, on->versions[on->pulls++ % 2], block.size));
    const double start = now();
    require_ok(ferry_pull(on->mirror));
    return now() - start;
}

static double time_copy(void *context)
{
    const rig *on = context;
    const double start = now();
    require_ok(ferry_copy(on->to, on->from, on->array.size));
    return now() - start;
}

/* The first run pins buffers and fills the pool. */
static double warm_time(trial *run, rig *on)
{
    (void)run(on);
    return median_seconds(run, on, options.quick ? 0 : 0.04);
}

static void spoil_values(const rig *on)
{
    for (size_t i = 0; i < on->array.size / sizeof *on->tree; i++)
        on->tree[i].values[0] = on->tree[i].values[1] = 0;
}

static void require_original(const rig *on, const void *bytes)
{
    require(memcmp(bytes, on->original, on->array.size) == 0, "other bytes came back than went");
}

static const char *const rows[] = {"send a tree",     "pull a tree",       "send an array",
                                   "pull an array",   "copy up",           "copy down",
                                   "copy up, pinned", "copy down, pinned", "copy on the device"};

enum { ROWS = sizeof rows / sizeof *rows };

static char *snapshot(const rig *on)
{
    const ferry_place block = ferry_where(ferry_root(on->mirror));
    char *version = require_made(ferry_alloc(on->device, char, block.size));
    require_ok(ferry_copy(version, block.base, block.size));
    return version;
}

static void measure_mirror(rig *on, ferry_mirror *(*send)(rig *on), double seconds[2])
{
    on->send = send;
    seconds[0] = warm_time(time_send, on);
    on->versions[0] = snapshot(on);
    spoil_values(on);
    require_ok(ferry_push_values(on->mirror));
    on->versions[1] = snapshot(on);
    on->pulls = 0;
    seconds[1] = warm_time(time_pull, on);
    if (on->pulls % 2 == 0)
        (void)time_pull(on);
    require_original(on, on->tree);
    require_ok(ferry_free(on->versions[0]));
    require_ok(ferry_free(on->versions[1]));
    require_ok(ferry_release(on->mirror));
    on->mirror = NULL;
}

static double copy_time(rig *on, void *to, void *from)
{
    on->to = to;
    on->from = from;
    require_ok(ferry_fill(to, 0, on->array.size));
    return warm_time(time_copy, on);
}

/* Each copy clears its destination and feeds the next, so one comparison checks the chain. */
static void measure_copies(rig *on, double seconds[5])
{
    const size_t size = on->array.size;
    char *one = require_made(ferry_alloc(on->device, char, size));
    char *other = require_made(ferry_alloc(on->device, char, size));
    char *pinned = require_made(ferry_alloc_pinned(on->device, char, size));
    seconds[0] = copy_time(on, one, on->tree);
    seconds[3] = copy_time(on, pinned, one);
    seconds[2] = copy_time(on, other, pinned);
    seconds[4] = copy_time(on, one, other);
    seconds[1] = copy_time(on, on->tree, one);
    require_original(on, on->tree);
    require_ok(ferry_free(one));
    require_ok(ferry_free(other));
    require_ok(ferry_free(pinned));
}

static void measure_device(rig on, ferry_device *device, double seconds[ROWS])
{
    on.device = device;
    measure_mirror(&on, send_tree, seconds);
    measure_mirror(&on, send_array, seconds + 2);
    measure_copies(&on, seconds + 4);
}

static rig build_rig(size_t size)
{
    struct node *tree = require_memory(malloc(size));
    const size_t count = size / sizeof *tree;
    for (size_t i = 0; i < count; i++) {
        tree[i] = (struct node){.values = {i + 1, ~i}};
        if (i > 0)
            tree[(i - 1) / 2].children[(i - 1) % 2] = &tree[i];
    }
    return (rig){.tree = tree,
                 .array = {(char *)tree, size},
                 .original = memcpy(require_memory(malloc(size)), tree, size)};
}

static void measure(const void *unused)
{
    (void)unused;
    static const char *const modes[] = {"address", "offset"};
    const rig on = build_rig(options.quick ? QUICK_SIZE : FULL_SIZE);
    ferry_device *other = take_turn();
    const phrase against = phrase_of("ferry on %s", ferry_device_name(other));
    double baselines[ROWS], seconds[ROWS];
    measure_device(on, other, baselines);
    for (size_t mode = 0; mode < 2; mode++) {
        setenv("FERRY_OPENCL_LINKS", modes[mode], 1);
        ferry_device *device = raw_open("opencl");
        report_device(device);
        measure_device(on, device, seconds);
        require_ok(ferry_close(device));
        for (size_t row = 0; row < ROWS; row++) {
            const phrase operation = phrase_of("%s: %s", modes[mode], rows[row]);
            report(&(result){.operation = operation.text,
                             .size = on.array.size,
                             .ferry = seconds[row],
                             .baseline = baselines[row],
                             .against = against.text});
        }
    }
    require_ok(ferry_close(other));
    free(on.tree);
    free((void *)on.original);
}

static const bench_case cases[] = {
    {"transfers", "256 MiB, with links as addresses and as offsets", measure, NULL}, {0}};

const command opencl_command = {"opencl", "transfers on OpenCL, beside those on --device", cases};
