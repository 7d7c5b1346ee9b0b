/* Trees, lists and graphs of 32-byte nodes. */
#include "nodes.h"

#include "kernel.h"

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->links[0], node);
    FERRY_ONE(n->links[1], node);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, node, 1, how);
}

/* ---- Building -------------------------------------------------------------------------------- */

static void own(struct node *parent, uint32_t side, struct node *child)
{
    parent->links[side] = child;
    child->owner = 2 * parent->id + side;
}

/* Balanced, and in the order of a depth-first walk. */
static void link_tree(void **nodes, size_t count)
{
    const size_t left = count / 2, right = count - 1 - left;
    if (left) {
        own(nodes[0], 0, nodes[1]);
        link_tree(nodes + 1, left);
    }
    if (right) {
        own(nodes[0], 1, nodes[1 + left]);
        link_tree(nodes + 1 + left, right);
    }
}

static void link_list(void **nodes, size_t count)
{
    for (size_t i = 1; i < count; i++)
        own(nodes[i - 1], 0, nodes[i]);
}

/* Each node takes a random spare link of an earlier one, so that all are reached. The links that
 * are left, half of all, then lead anywhere. */
static void link_graph(void **nodes, size_t count)
{
    uint32_t *spare = require_memory(calloc(count + 1, sizeof *spare));
    spare[1] = 1;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *taken = &spare[random_below(i + 1)];
        own(nodes[*taken / 2], *taken % 2, nodes[i]);
        *taken = 2 * i;
        spare[i + 1] = 2 * i + 1;
    }
    for (size_t i = 0; i <= count; i++)
        ((struct node *)nodes[spare[i] / 2])->links[spare[i] % 2] = nodes[random_below(count)];
    free(spare);
}

static void *build(size_t count, void *(*allocate)(size_t size), bool scatter,
                   void (*link)(void **nodes, size_t count))
{
    void **objects = new_objects(count, sizeof(struct node), allocate);
    if (scatter)
        shuffle(objects, count);
    for (uint32_t i = 0; i < count; i++)
        *(struct node *)objects[i] =
            (struct node){.id = i, .owner = UINT32_MAX, .value = random_below(UINT32_MAX)};
    link(objects, count);
    void *root = objects[0];
    free(objects);
    return root;
}

static void *build_scattered_tree(size_t count)
{
    return build(count, new_object, true, link_tree);
}

static void *build_ordered_tree(size_t count)
{
    return build(count, new_object, false, link_tree);
}

static void *build_graph(size_t count)
{
    return build(count, new_object, true, link_graph);
}

static void *build_list(size_t count)
{
    return build(count, new_object, true, link_list);
}

static void *build_fragmented_tree(size_t count)
{
    fragment_heap(2 * count);
    return build(count, new_object_among_others, true, link_tree);
}

static void *build_slab_tree(size_t count)
{
    reserve_slabs(count);
    return build(count, new_object_in_slab, true, link_tree);
}

/* ---- Shapes ---------------------------------------------------------------------------------- */

const shape scattered_tree = {
    .root_part = PART_NODE,
    .build = build_scattered_tree,
    .send = send,
    .sends = {{"flatten", NULL, send_nodes_flattened, 0},
              {"table", clear_table, send_with_table, 0},
              {"per node", free_each, send_each, 2000}},
    .pulls = {{"recursive", send_nodes_flattened, pull_nodes_recursively, CHANGE_VALUES},
              {"by array", send_nodes_recording, pull_nodes_by_array, CHANGE_VALUES},
              {"by array", send_nodes_recording, pull_nodes_and_links, CHANGE_LINKS}},
};

const shape ordered_tree = {
    .root_part = PART_NODE,
    .build = build_ordered_tree,
    .send = send,
    .sends = {{"flatten", NULL, send_nodes_flattened, 0}},
    .pulls = {{"recursive", send_nodes_flattened, pull_nodes_recursively, CHANGE_VALUES},
              {"by array", send_nodes_recording, pull_nodes_by_array, CHANGE_VALUES}},
};

const shape scattered_list = {
    .root_part = PART_NODE,
    .build = build_list,
    .send = send,
    .sends = {{"flatten", NULL, send_nodes_flattened, 0}},
};

const shape random_graph = {
    .root_part = PART_NODE,
    .build = build_graph,
    .send = send,
    .sends = {{"table", clear_table, send_with_table, 0}},
};

const shape fragmented_tree = {
    .root_part = PART_NODE,
    .build = build_fragmented_tree,
    .send = send,
    .sends = {{"flatten", NULL, send_nodes_flattened, 0}},
    .pulls = {{"by array", send_nodes_recording, pull_nodes_by_array, CHANGE_VALUES}},
};

const shape slab_tree = {
    .root_part = PART_NODE,
    .build = build_slab_tree,
    .send = send,
    .sends = {{"flatten", NULL, send_nodes_flattened, 0}, {"by slab", NULL, send_slabs, 0}},
    .pulls = {{"by slab", send_slabs, pull_slabs, CHANGE_VALUES}},
};
