/* What a step costs when the description gives directions. */
#include "loop.h"

#include <math.h>

enum { QUERIES = 1000000 / sizeof(uint32_t), ROUNDS = 101 };
enum { SMALL, USUAL, TENFOLD, BY_HAND, LOOPS };

static const char bare_copies[] = "two bare pinned copies";

static double try_step(void *it)
{
    const step_cost cost = take_step(it);
    return cost.up + cost.down;
}

/* The loops take turns, since the differences are smaller than a machine's drift. */
static void time_in_turns(loop *loops[LOOPS], double medians[LOOPS])
{
    const size_t rounds = options.quick ? 2 : ROUNDS;
    double seconds[LOOPS][ROUNDS];
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < LOOPS; i++)
            seconds[i][round] = try_step(loops[i]);
    for (size_t i = 0; i < LOOPS; i++)
        medians[i] = median_of(seconds[i], rounds);
}

static double time_without_directions(ferry_device *device, struct node *tree, size_t queries)
{
    loop *whole = loop_without_directions(device, tree, queries);
    const double seconds = median(try_step, whole);
    loop_close(whole);
    return seconds;
}

void measure_exchange(const void *unused)
{
    (void)unused;
    const size_t queries = unless_quick(QUERIES), usual = unless_quick(TREE_NODES);
    const size_t nodes[] = {unless_quick(TREE_NODES / 1000), usual, 10 * usual};
    struct node *trees[BY_HAND];
    for (size_t i = 0; i < BY_HAND; i++)
        trees[i] = ordered_tree.build(nodes[i]);
    ferry_device *device = take_turn_with_kernels();

    loop *loops[LOOPS];
    for (size_t i = 0; i < BY_HAND; i++)
        loops[i] = loop_with_directions(device, trees[i], queries, queries);
    loops[BY_HAND] = loop_by_hand(loops[USUAL], queries);
    double seconds[LOOPS];
    time_in_turns(loops, seconds);
    for (size_t i = 0; i < LOOPS; i++)
        loop_close(loops[i]);

    const char *step = "push + pull";
    for (size_t i = 0; i < BY_HAND; i++)
        report(&(result){step, nodes[i], 0, seconds[i], seconds[BY_HAND], bare_copies, AS_LONG,
                         i == USUAL ? on_gpu(device, 2, 1.3) : (target){0}});
    report(&(result){step, nodes[TENFOLD], 0, seconds[TENFOLD], seconds[USUAL],
                     "a tenth of the constant part", AS_LONG, on_gpu(device, 1.1, 0)});
    report(&(result){.operation = step,
                     .size = usual,
                     .ferry = seconds[USUAL],
                     .baseline = time_without_directions(device, trees[USUAL], queries),
                     .against = "ferry, with no directions"});
    require_ok(ferry_close(device));
}

/* ---- Batches that grow and shrink ------------------------------------------------------------ */

enum { WAVES = 4, STEPS_IN_WAVE = 32, STEPS = WAVES * STEPS_IN_WAVE };

/* From an eighth of the usual batch up to twice it, and down again. */
static size_t batch_at(size_t step, size_t usual)
{
    const size_t phase = step % STEPS_IN_WAVE;
    return usual * (phase < STEPS_IN_WAVE / 2 ? phase + 1 : STEPS_IN_WAVE - phase) / 8;
}

/* Means, since a median would hide a step that sent the tree again. */
void measure_batches(const void *unused)
{
    (void)unused;
    const size_t usual = unless_quick(QUERIES), nodes = unless_quick(TREE_NODES);
    struct node *tree = ordered_tree.build(nodes);
    ferry_device *device = take_turn_with_kernels();
    loop *ferry = loop_with_directions(device, tree, batch_at(0, usual), 2 * usual);
    /* The other's tree may move as its batch grows. */
    loop *lender = loop_with_directions(device, tree, 1, 1);
    loop *loops[2] = {ferry, loop_by_hand(lender, 2 * usual)};

    double seconds[2] = {0}, slowest[2] = {0}, bytes[2] = {0};
    for (size_t step = 0; step < STEPS; step++) {
        for (size_t i = 0; i < 2; i++) {
            loops[i]->host.count = batch_at(step, usual);
            const step_cost cost = take_step(loops[i]);
            seconds[i] += (cost.up + cost.down) / STEPS;
            slowest[i] = fmax(slowest[i], cost.up + cost.down);
            bytes[i] += (double)cost.bytes_up / STEPS;
        }
    }
    const target none = {0};
    report(&(result){"push + pull, mean", nodes, 0, seconds[0], seconds[1], bare_copies, AS_LONG,
                     none});
    report(&(result){"push + pull, slowest", nodes, 0, slowest[0], slowest[1], bare_copies, AS_LONG,
                     none});
    report(&(result){"bytes pushed, mean", nodes, 0, bytes[0], bytes[1], "the inputs", AS_LARGE,
                     none});
    loop_close(loops[1]);
    loop_close(lender);
    loop_close(ferry);
    require_ok(ferry_close(device));
}

/* ---- Each call at three sizes ---------------------------------------------------------------- */

enum { FEW = 100 };

static loop *called;

static void open_loop(ferry_device *device, size_t nodes, size_t queries)
{
    require(!raw_is_opencl(device), "this case has kernels for cpu and cuda only");
    called = loop_with_directions(device, scattered_tree.build(nodes), queries, queries);
}

static void set_up_constant(ferry_device *device, size_t nodes)
{
    open_loop(device, nodes, FEW);
}

static void set_up_inputs(ferry_device *device, size_t bytes)
{
    open_loop(device, FEW, bytes / sizeof(uint32_t));
}

static void tear_down(void)
{
    loop_close(called);
}

static double time_push(void)
{
    return take_step(called).up;
}

static double time_pull(void)
{
    return take_step(called).down;
}

static void target_of_link(void)
{
    require_made(ferry_target(called->mirror, &called->host.answers));
}

static const call calls[] = {
    {"push, with directions", .timed = time_push},
    {"pull, with directions", .timed = time_pull},
    {"target", .each = target_of_link},
    {0},
};

const call_group constant_calls = {500000, set_up_constant, tear_down, calls};
const call_group input_calls = {16000000, set_up_inputs, tear_down, calls};
