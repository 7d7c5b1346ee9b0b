/* All ranks send a scattered tree at once: with the default threads, and then with a thread for
 * every core. Prints one row, under a heading if there is one rank. */
#include "mpi/ranks.h"
#include "stopwatch.h"

#include <sched.h>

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
static double median_ms(const sender *self)
{
    enum { RUNS = 11 };
    double times[RUNS];
    (void)send_together(self); /* starts the threads and fills the pools */
    for (size_t i = 0; i < RUNS; i++)
        times[i] = send_together(self);
    return 1e3 * median_of(times, RUNS);
}

static int core_count(void)
{
    cpu_set_t cores[8];
    require(sched_getaffinity(0, sizeof cores, cores) == 0, "the cores cannot be counted");
    return CPU_COUNT_S(sizeof cores, cores);
}

static void compare(size_t nodes, int rank, int ranks)
{
    sender self = {open_rank_device(), make_tree(nodes), {NULL, 0}};
    const double by_default = median_ms(&self);
    self.options.threads = core_count();
    const double on_all_cores = median_ms(&self);

    if (rank == 0 && ranks == 1)
        printf("Each rank sends a scattered tree of %zu nodes to %s, on %d cores\n"
               "ranks     default   all cores   ratio\n",
               nodes, ferry_device_name(self.device), self.options.threads);
    if (rank == 0)
        printf("%5d %8.2f ms %8.2f ms %6.2fx\n", ranks, by_default, on_all_cores,
               on_all_cores / by_default);
    require_ok(ferry_close(self.device));
    free(self.root);
}

int main(int argc, char **argv)
{
    int threading = 0, rank = 0, ranks = 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool quick = argc == 2 && strcmp(argv[1], "--quick") == 0;
    require(argc == 1 || quick, "usage: ferry_bench_mpi [--quick]");
    compare(quick ? 1U << 10 : 1U << 20, rank, ranks);
    MPI_Finalize();
    return 0;
}
