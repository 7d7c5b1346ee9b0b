/* ferry_bench mpi: all ranks send a scattered tree at once, with the default threads and then with
 * a thread for every core. The first rank reports. */
#include "bench.h"
#include "children.h"
#include "mpi/ranks.h"
#include "report.h"

struct branch {
    struct branch *left, *right;
    uint64_t payload[2];
};

FERRY_TYPE(branch, struct branch, b)
{
    FERRY_ONE(b->left, branch);
    FERRY_ONE(b->right, branch);
}

/* Neighbours in the tree lie far apart. The root is the first node, and `count` a power of two. */
static struct branch *make_tree(size_t count)
{
    const uint64_t stride = 2654435761U; /* odd, so it reaches every node */
    struct branch *nodes = (struct branch *)require_memory(calloc(count, sizeof *nodes));
    for (size_t i = 1; i < count; i++) {
        struct branch *parent = &nodes[(i - 1) / 2 * stride % count];
        *(i % 2 ? &parent->left : &parent->right) = &nodes[i * stride % count];
    }
    return nodes;
}

typedef struct sender {
    ferry_device *device;
    struct branch *root;
    ferry_send_options options;
} sender;

/* The slowest rank sets the pace of an MPI program. */
static double send_together(const sender *self)
{
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = now();
    ferry_mirror *mirror =
        require_sent(ferry_send_with(self->device, self->root, branch, 1, &self->options));
    double seconds = now() - start;
    require_ok(ferry_release(mirror));
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* Every rank makes the same number of sends, so the clock cannot say when to stop. */
static double median_together(const sender *self)
{
    enum { RUNS = 11 };
    double times[RUNS];
    (void)send_together(self); /* starts the threads and fills the pools */
    for (size_t i = 0; i < RUNS; i++)
        times[i] = send_together(self);
    return median_of(times, RUNS);
}

static void measure(const void *unused)
{
    (void)unused;
    const struct place place = start_mpi(NULL, NULL);
    const size_t nodes = options.quick ? 1U << 10 : 1U << 20;
    sender self;
    memset(&self, 0, sizeof self);
    self.root = make_tree(nodes);
    self.device = choose_rank_device(options.device);
    report_device(self.device);
    await_turn();

    const phrase operation = phrase_of("send on each rank of %d", place.ranks);
    result row;
    memset(&row, 0, sizeof row);
    row.operation = operation.text;
    row.size = nodes;
    row.ferry = median_together(&self);
    self.options.threads = options.cores;
    row.baseline = median_together(&self);
    row.against = "every rank on all cores";
    if (place.rank == 0)
        report(&row);
    require_ok(ferry_close(self.device));
    free(self.root);
    MPI_Finalize();
}

static const bench_case cases[] = {{"tree", "scattered tree, 1M nodes", measure, NULL},
                                   {NULL, NULL, NULL, NULL}};

#ifdef __cplusplus
extern "C"
#endif
    const command mpi_command = {"mpi", "ranks that send at once; run it under mpirun", cases};
