/* A kernel looks keys up in a search tree. Its answers are pointers, and they come back as pointers
 * to the host's own nodes. */
#include "kernel.h"

enum { KEYS = 100000, QUERIES = 10000 };

struct node {
    uint32_t key;
    struct node *left, *right;
};

struct query {
    uint32_t key;
    struct node *found;
};

struct search {
    struct node *tree;
    struct query *queries;
    size_t count;
};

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

/* The link that holds `key`, or the empty one where it belongs. */
SHARED struct node **link_to(struct node **link, uint32_t key)
{
    while (*link && (*link)->key != key)
        link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    return link;
}

KERNEL(look_up, struct search, search, i)
{
    search->queries[i].found = *link_to(&search->tree, search->queries[i].key);
}

/* Distinct, and in no order. */
static uint32_t nth_key(uint32_t n)
{
    return n * 2654435761U;
}

int main(void)
{
    static struct node *nodes[KEYS];
    static struct query queries[QUERIES];
    struct search search = {NULL, queries, QUERIES};
    for (uint32_t n = 0; n < KEYS; n++) {
        nodes[n] = (struct node *)require_memory(calloc(1, sizeof(struct node)));
        nodes[n]->key = nth_key(n);
        *link_to(&search.tree, nodes[n]->key) = nodes[n];
    }
    const uint32_t stride = 2 * KEYS / QUERIES; /* so half of the queries miss */
    for (uint32_t i = 0; i < QUERIES; i++)
        queries[i].key = nth_key(i * stride);

    ferry_device *device = open_example_device();
    ferry_mirror *mirror = require_sent(ferry_send(device, &search, search));
    LAUNCH(device, look_up, ferry_root(mirror), QUERIES);
    require_ok(ferry_pull_range(mirror, queries, sizeof queries)); /* the tree did not change */
    require_ok(ferry_release(mirror));
    require_ok(ferry_close(device));

    int hits = 0;
    for (uint32_t i = 0, n = 0; i < QUERIES; i++, n += stride) {
        require(queries[i].found == (n < KEYS ? nodes[n] : NULL), "a query has the wrong answer");
        hits += queries[i].found != NULL;
    }
    printf("%d of %d keys were found among %d nodes.\n", hits, QUERIES, KEYS);

    for (size_t n = 0; n < KEYS; n++)
        free(nodes[n]);
    return 0;
}
