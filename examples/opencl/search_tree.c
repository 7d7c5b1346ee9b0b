/* The search tree on OpenCL. The kernel's answers come back as pointers to the host's own nodes,
 * whether the device saw addresses or offsets. */
#include "launch.h"
#include "tree.h"

enum { KEYS = 20000, QUERIES = 2000 };

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->left, node);
    FERRY_ONE(n->right, node);
}

FERRY_TYPE(query, struct query, q)
{
    FERRY_OUT(q->found);
}

FERRY_TYPE(search, struct search, s)
{
    FERRY_ONE(s->tree, node);
    FERRY_MANY(s->queries, query, s->count);
}

/* The build puts the text of tree.cl.h and search_tree.cl here. */
static const unsigned char kernel_source[] = {
#include "search_tree.cl.inc"
    0};

/* Makes a balanced tree of the nodes from `first` up to `end`. Node n has the key 2n. */
static struct node *plant(struct node *nodes, uint32_t first, uint32_t end) // NOLINT(*-recursion)
{
    if (first == end)
        return NULL;
    const uint32_t n = first + (end - first) / 2;
    nodes[n] = (struct node){2 * n, plant(nodes, first, n), plant(nodes, n + 1, end)};
    return &nodes[n];
}

int main(void)
{
    static struct node nodes[KEYS];
    static struct query queries[QUERIES];
    struct search search = {plant(nodes, 0, KEYS), queries, QUERIES};
    for (uint32_t i = 0; i < QUERIES; i++)
        queries[i].key = 19 * i; /* the odd ones miss */

    ferry_device *device = open_opencl_device();
    ferry_mirror *mirror = require_sent(ferry_send(device, &search, search));
    launch(device, (const char *)kernel_source, "look_up", mirror, QUERIES);
    require_ok(ferry_pull(mirror));
    require_ok(ferry_release(mirror));
    require_ok(ferry_close(device));

    int hits = 0;
    for (const struct query *query = queries; query < queries + QUERIES; query++) {
        require(query->found == (query->key % 2 ? NULL : &nodes[query->key / 2]),
                "a query has the wrong answer");
        hits += query->found != NULL;
    }
    printf("%d of %d keys were found among %d nodes.\n", hits, QUERIES, KEYS);
    return 0;
}
