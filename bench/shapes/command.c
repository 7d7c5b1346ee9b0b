/* ferry_bench shapes: each structure is built once, and moved by hand and on each thread count. */
#include "kernel.h"
#include "raw.h"
#include "session.h"

enum { MILLION = 1000000, SMALL_LIMIT = 1500 };

typedef enum operation { SEND, PUSH_VALUES, PULL, PULL_RELINKED, OPERATIONS } operation;

static const char *const operation_names[] = {"send", "push_values", "pull",
                                              "pull, a tenth relinked"};

/* The targets are for the usual size, on an H100 with all of its host's 16 cores. */
typedef struct shape_case {
    const shape *shape;
    size_t usual;
    bool pushes_values;
    bool in_allocation_order; /* so one thread has a target */
    target of_hand[OPERATIONS], of_bus[OPERATIONS];
    double most_tables;
} shape_case;

typedef struct times {
    by_hand hand[OPERATIONS]; /* an operation with none is left out */
    double ferry[OPERATIONS][LONGEST_LIST];
    ferry_footprint footprint;
} times;

/* ---- Measuring ------------------------------------------------------------------------------- */

static bool has(const times *taken, operation which)
{
    return taken->hand[which].ways[0].name != NULL;
}

static void time_ferry(session *s, times *taken, size_t column)
{
    open_mirror(s, options.threads[column]);
    taken->footprint = ferry_mirror_footprint(s->mirror);
    if (has(taken, PULL))
        taken->ferry[PULL][column] = time_pull(s, CHANGE_VALUES);
    if (has(taken, PUSH_VALUES))
        taken->ferry[PUSH_VALUES][column] = time_push_values(s);
    if (has(taken, PULL_RELINKED) && column + 1 == options.thread_count) /* it is slow */
        taken->ferry[PULL_RELINKED][column] = time_pull(s, CHANGE_LINKS);
    close_mirror(s);
    taken->ferry[SEND][column] = time_send(s, options.threads[column]);
}

static times time_all(session *s, const shape_case *which)
{
    times taken = {0};
    taken.hand[SEND] = time_hand_sends(s);
    if (which->pushes_values)
        taken.hand[PUSH_VALUES].ways[0] = taken.hand[SEND].ways[0];
    taken.hand[PULL] = time_hand_pulls(s, CHANGE_VALUES);
    taken.hand[PULL_RELINKED] = time_hand_pulls(s, CHANGE_LINKS);
    for (size_t column = 0; column < options.thread_count; column++)
        time_ferry(s, &taken, column);
    return taken;
}

/* ---- Reporting ------------------------------------------------------------------------------- */

static target target_of(const session *s, const shape_case *which, bool usual, operation timed,
                        int threads)
{
    const bool whole_gpu = is_gpu(s->device) && threads == options.cores;
    const bool large = usual && which->of_hand[SEND].must > 0;
    if (whole_gpu && usual)
        return which->of_hand[timed];
    if (timed != SEND || raw_is_opencl(s->device))
        return (target){0};
    if (whole_gpu && s->work.objects < SMALL_LIMIT)
        return (target){0.5, 0.8};
    if (large && threads == 1 && which->in_allocation_order)
        return (target){0.5, 0.75};
    return large && threads == 2 && !is_gpu(s->device) ? (target){0.9, 1.3} : (target){0};
}

static void report_against(result row, const char *kind, timing way)
{
    const phrase against = phrase_of("%s (%s)", kind, way.name);
    row.against = against.text;
    row.baseline = way.seconds;
    report(&row);
}

/* The best hand-written copy beside each thread count, and other baselines beside the last. */
static void report_operation(session *s, const shape_case *which, bool usual, operation timed,
                             const times *taken)
{
    const timing *ways = taken->hand[timed].ways;
    result row = {.operation = operation_names[timed], .size = s->work.objects};
    for (size_t column = 0; column < options.thread_count; column++) {
        row.threads = options.threads[column];
        row.ferry = taken->ferry[timed][column];
        row.wanted = target_of(s, which, usual, timed, row.threads);
        if (row.ferry > 0)
            report_against(row, "best by hand", ways[0]);
    }
    row.wanted = (target){0};
    for (const timing *way = ways + 1; way->name; way++)
        report_against(row, "by hand", *way);
    if (raw_is_cpu(s->device))
        return;
    if (usual && is_gpu(s->device) && row.threads == options.cores)
        row.wanted = which->of_bus[timed];
    report_against(row, "the bus alone", (timing){"pinned", time_bus(s, timed < PULL)});
}

static void report_tables(const session *s, ferry_footprint footprint, double most)
{
    result row = {.size = s->work.objects,
                  .baseline = (double)footprint.device_bytes,
                  .against = "the image",
                  .compare = AS_LARGE};
    row.operation = "tables during the walk";
    row.ferry = (double)(footprint.table_bytes + footprint.walk_bytes);
    report(&row);
    row.operation = "tables kept";
    row.ferry = (double)footprint.table_bytes;
    row.wanted.must = most;
    report(&row);
}

static void measure(const void *data)
{
    const shape_case *which = data;
    const size_t count = options.size_count;
    session sessions[LONGEST_LIST];
    for (size_t i = 0; i < count; i++)
        sessions[i] = session_build(which->shape, chosen_size(i, which->usual));
    ferry_device *device = take_turn();
    for (size_t i = 0; i < count; i++) {
        session *s = &sessions[i];
        const bool usual = chosen_size(i, which->usual) == which->usual;
        session_start(s, device);
        const times taken = time_all(s, which);
        for (operation timed = SEND; timed < OPERATIONS; timed++)
            if (has(&taken, timed))
                report_operation(s, which, usual, timed, &taken);
        const double most_tables = which->most_tables > 0 ? which->most_tables : 0.3;
        report_tables(s, taken.footprint, usual ? most_tables : 0);
        image_destroy(&s->work.image);
    }
    require_ok(ferry_close(device));
}

/* ---- The cases ------------------------------------------------------------------------------- */

#define SHAPE(of, objects, ...)                     \
    measure, &(const shape_case)                    \
    {                                               \
        .shape = &of, .usual = objects, __VA_ARGS__ \
    }
#define LARGE .of_hand[SEND] = {4, 8}
#define IN_ORDER LARGE, .in_allocation_order = true
#define PUSHES_VALUES .pushes_values = true, .of_bus[PUSH_VALUES] = {0.55, 0.8}

static const bench_case cases[] = {
    {"tree", "tree of 4M nodes, scattered over the heap",
     SHAPE(scattered_tree, 4000000, PUSHES_VALUES, .of_hand[SEND] = {16, 30},
           .of_hand[PULL] = {15, 25})},
    {"ordered", "the same, in the order of allocation",
     SHAPE(ordered_tree, 4000000, IN_ORDER, PUSHES_VALUES)},
    {"graph", "random graph, 4M nodes with two links each",
     SHAPE(random_graph, 4000000, .of_hand[SEND] = {25, 40})},
    {"list", "scattered list, 1M nodes", SHAPE(scattered_list, MILLION, .pushes_values = false)},
    {"jagged", "256 MiB in 16,384 rows",
     SHAPE(jagged_rows, 16384, .of_bus[SEND] = {0.7, 0.9}, .of_bus[PULL] = {0.75, 0})},
    {"json", "cJSON document, 1M nodes and their strings",
     SHAPE(json_document, USUAL_JSON_OBJECTS, IN_ORDER)},
    {"hash", "chained hash table, 1M string keys", SHAPE(chained_hash_table, 2000000, LARGE)},
    {"scene", "scene graph, 1M nodes of three types", SHAPE(scene_graph, 2000000, IN_ORDER)},
    {"mixed", "parsed program: 1M structs of five types, strings and short arrays of pointers",
     SHAPE(mixed_program, MILLION, LARGE)},
    {"trie", "trie of words, 1M nodes with 26 links each", SHAPE(word_trie, MILLION, LARGE)},
    {"octree", "octree with arrays of bodies, 1M objects", SHAPE(octree, MILLION, LARGE)},
    {"xml", "XML document, 1M nodes and texts", SHAPE(xml_dom, MILLION, IN_ORDER)},
    {"sparse", "sparse matrix, 1M short arrays", SHAPE(sparse_rows, MILLION, IN_ORDER)},
    {"fragmented", "tree in a heap fragmented by frees, 1M nodes",
     SHAPE(fragmented_tree, MILLION, LARGE, .most_tables = 0.5)},
    {"slab", "tree in the program's own slabs, 1M nodes", SHAPE(slab_tree, MILLION, LARGE)},
    {0},
};

const command shapes_command = {"shapes", "send and pull of each structure, beside copies by hand",
                                cases};
