/* A graph whose vertices are dealt out to MPI ranks. Each rank mirrors its own part, a kernel
 * weighs the edges of each vertex, and MPI adds up the parts.
 *
 *     mpirun -n 4 ./mpi_degrees
 */
#include "ranks.h"

enum { VERTICES = 10000 };

struct edge {
    uint64_t to; /* a number and not a pointer, since that vertex may be another rank's */
    uint64_t weight;
    struct edge *next;
};

struct vertex {
    struct edge *edges;
    uint64_t degree;
};

FERRY_TYPE(edge, struct edge, e)
{
    FERRY_ONE(e->next, edge);
}

FERRY_TYPE(vertex, struct vertex, v)
{
    FERRY_ONE(v->edges, edge);
}

KERNEL(weigh, struct vertex, vertices, i)
{
    for (const struct edge *edge = vertices[i].edges; edge; edge = edge->next)
        vertices[i].degree += edge->weight;
}

/* The edges of vertex v weigh v, 2v, 3v and 4v. */
static struct edge *make_edges(uint64_t vertex)
{
    struct edge *edges = NULL;
    for (uint64_t step = 1; step <= 4; step++) {
        struct edge *edge = (struct edge *)require_memory(malloc(sizeof *edge));
        edge->to = (vertex + step) % VERTICES;
        edge->weight = vertex * step;
        edge->next = edges;
        edges = edge;
    }
    return edges;
}

static void free_edges(struct edge *edge)
{
    while (edge) {
        struct edge *next = edge->next;
        free(edge);
        edge = next;
    }
}

static uint64_t weigh_part(ferry_device *device, size_t first, size_t count)
{
    struct vertex *vertices = (struct vertex *)require_memory(calloc(count, sizeof *vertices));
    for (size_t i = 0; i < count; i++)
        vertices[i].edges = make_edges(first + i);

    ferry_mirror *mirror = require_sent(ferry_send_with(device, vertices, vertex, count, NULL));
    LAUNCH(device, weigh, ferry_root(mirror), count);
    require_ok(ferry_pull(mirror));
    require_ok(ferry_release(mirror));

    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += vertices[i].degree;
        free_edges(vertices[i].edges);
    }
    free(vertices);
    return sum;
}

int main(int argc, char **argv)
{
    const struct place place = start_mpi(&argc, &argv);
    const int rank = place.rank, ranks = place.ranks;
    require(ranks <= VERTICES, "there are more ranks than vertices");

    const size_t first = (size_t)(VERTICES * rank / ranks);
    const size_t count = (size_t)(VERTICES * (rank + 1) / ranks) - first;
    ferry_device *device = open_rank_device();
    const uint64_t part = weigh_part(device, first, count);
    printf("Rank %d weighed %zu vertices on %s.\n", rank, count, ferry_device_name(device));
    require_ok(ferry_close(device));

    uint64_t total = 0;
    MPI_Reduce(&part, &total, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        require(total == UINT64_C(10) * VERTICES * (VERTICES - 1) / 2, "the total is wrong");
        printf("The edges of all %d ranks weigh %llu.\n", ranks, (unsigned long long)total);
    }
    MPI_Finalize();
    return 0;
}
