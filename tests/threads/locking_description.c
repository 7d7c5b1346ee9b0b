/* Transfers on a thread with the least stack that the manual asks for, of a graph whose description
 * takes a lock of the program's. */
#include <ferry.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 100000, EDGES = 3, ROUNDS = 5 };

/* A sanitizer's frames are larger. */
#ifdef FERRY_TEST_SANITIZED
#define STACK ((size_t)4 << 20)
#else
#define STACK ((size_t)128 << 10)
#endif

struct node {
    struct node **edges;
    size_t count;
};

static pthread_mutex_t graph_lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock(const int *locked)
{
    if (*locked == 0)
        pthread_mutex_unlock(&graph_lock);
}

FERRY_TYPE(node, struct node, n)
{
    __attribute__((cleanup(unlock), unused)) const int locked = pthread_mutex_lock(&graph_lock);
    FERRY_ARRAY(n->edges, n->count);
    for (size_t i = 0; i < n->count; i++)
        FERRY_ONE(n->edges[i], node);
}

static struct {
    struct node node;
    struct node *edges[EDGES];
} graph[NODES];

/* On cpu the host can play the kernel. */
static bool makes_a_trip(ferry_device *device, int threads)
{
    struct node *root = &graph[0].node, *second = root->edges[1];
    ferry_mirror *mirror =
        ferry_send_with(device, root, node, 1, &(ferry_send_options){.threads = threads});
    if (!mirror)
        return false;
    struct node **edges = ((struct node *)ferry_root(mirror))->edges, *third = edges[2];
    edges[2] = edges[1];
    edges[1] = third;
    const bool came_back = ferry_pull(mirror) == FERRY_OK && root->edges[2] == second;
    root->edges[2] = root;
    const bool was_refused = ferry_pull(mirror) == FERRY_ERROR_LINKS_CHANGED;
    root->edges[2] = second;
    return ferry_release(mirror) == FERRY_OK && came_back && was_refused;
}

static void *make_trips(void *device)
{
    for (int round = 0; round < ROUNDS; round++) {
        if (!makes_a_trip(device, 1 << round % 4)) {
            fprintf(stderr, "round %d went wrong: %s\n", round, ferry_last_error());
            return NULL;
        }
    }
    return device;
}

int main(void)
{
    for (size_t i = 0; i < NODES; i++) {
        graph[i].node = (struct node){graph[i].edges, EDGES};
        for (size_t edge = 0; edge < EDGES; edge++)
            graph[i].edges[edge] = &graph[(i * (7919 * edge + 1) + edge + 1) % NODES].node;
    }
    ferry_device *device = ferry_open("cpu");
    pthread_attr_t small;
    pthread_t thread;
    void *result = NULL;
    if (!device || pthread_attr_init(&small) || pthread_attr_setstacksize(&small, STACK) ||
        pthread_create(&thread, &small, make_trips, device) || pthread_join(thread, &result))
        return EXIT_FAILURE;
    return result && ferry_close(device) == FERRY_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
