/* Trees, lists and graphs of 32-byte nodes, one malloc each. */
#include "kernel.h"
#include "raw.h"
#include "structs.h"
#include "workload.h"

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->links[0], node);
    FERRY_ONE(n->links[1], node);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *options)
{
    return ferry_send_with(device, root, node, 1, options);
}

/* ---- Building -------------------------------------------------------------------------------- */

static void own(struct node *parent, uint32_t side, struct node *child)
{
    parent->links[side] = child;
    child->owner = 2 * parent->id + side;
}

/* Balanced, and in the order of a depth-first walk. */
static void link_tree(struct node **nodes, size_t count)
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

static void link_list(struct node **nodes, size_t count)
{
    for (size_t i = 1; i < count; i++)
        own(nodes[i - 1], 0, nodes[i]);
}

/* Each node takes a random spare link of an earlier one, so that all are reached. The links that
 * are left, half of all, then lead anywhere. */
static void link_graph(struct node **nodes, size_t count)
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
        nodes[spare[i] / 2]->links[spare[i] % 2] = nodes[random_below(count)];
    free(spare);
}

static void *build(size_t count, bool scatter, void (*link)(struct node **nodes, size_t count))
{
    struct node **nodes = require_memory(calloc(count, sizeof *nodes));
    for (size_t i = 0; i < count; i++) {
        const size_t place = scatter ? random_below(i + 1) : i;
        nodes[i] = nodes[place];
        nodes[place] = new_object(sizeof(struct node));
    }
    for (uint32_t i = 0; i < count; i++)
        *nodes[i] = (struct node){.id = i, .owner = UINT32_MAX, .value = random_below(UINT32_MAX)};
    link(nodes, count);
    struct node *root = nodes[0];
    free(nodes);
    return root;
}

static void *build_scattered_tree(size_t count)
{
    return build(count, true, link_tree);
}

static void *build_ordered_tree(size_t count)
{
    return build(count, false, link_tree);
}

static void *build_graph(size_t count)
{
    return build(count, true, link_graph);
}

static void *build_list(size_t count)
{
    return build(count, true, link_list);
}

/* ---- An allocation and a copy for each node -------------------------------------------------- */

static void **allocated;
static size_t allocated_count;

static void free_each(workload *work)
{
    if (!allocated)
        allocated = require_memory(malloc(work->objects * sizeof *allocated));
    while (allocated_count)
        raw_free(work->image.device, allocated[--allocated_count]);
}

static struct node *copy_each(const ferry_device *device, const struct node *node)
{
    if (!node)
        return NULL;
    struct node patched = *node;
    patched.links[0] = copy_each(device, node->links[0]);
    patched.links[1] = copy_each(device, node->links[1]);
    struct node *remote = allocated[allocated_count++] = raw_alloc(device, sizeof patched);
    raw_upload(device, remote, &patched, sizeof patched);
    return remote;
}

static void *send_each(workload *work)
{
    return copy_each(work->image.device, work->root);
}

/* ---- Flatten: one recursive pass, then one copy ---------------------------------------------- */

/* Writes a subtree from `to` on, and returns its end. */
static struct node *flatten(const image *in, const struct node *node, struct node *to)
{
    for (; node->links[0] && !node->links[1]; node = node->links[0], to++) { /* a list */
        *to = *node;
        to->links[0] = image_remote(in, to + 1);
    }
    struct node *staged = to++;
    *staged = *node;
    for (int side = 0; side < 2; side++) {
        if (node->links[side]) {
            staged->links[side] = image_remote(in, to);
            to = flatten(in, node->links[side], to);
        }
    }
    return to;
}

static void *send_flattened(workload *work)
{
    image *to = &work->image;
    to->used = (size_t)((char *)flatten(to, work->root, (struct node *)to->staged) - to->staged);
    return image_upload(to);
}

/* ---- Table: breadth first, with open addressing to find nodes that were seen ----------------- */

typedef struct seen {
    const struct node *node;
    struct node *remote;
} seen;

static seen *table;
static unsigned table_bits;

static void clear_table(workload *work)
{
    if (!table) {
        while ((size_t)1 << table_bits < 2 * work->objects)
            table_bits++;
        table = require_memory(malloc(sizeof *table << table_bits));
    }
    memset(table, 0, sizeof *table << table_bits);
}

static inline struct node *place_once(image *to, const struct node *node)
{
    if (!node)
        return NULL;
    const size_t mask = ((size_t)1 << table_bits) - 1;
    size_t i = (size_t)((uint64_t)(uintptr_t)node * 0x9e3779b97f4a7c15U >> (64 - table_bits));
    while (table[i].node && table[i].node != node)
        i = (i + 1) & mask;
    if (!table[i].node)
        table[i] = (seen){node, image_remote(to, image_add(to, node, sizeof *node))};
    return table[i].remote;
}

static void *send_with_table(workload *work)
{
    image to = work->image;
    place_once(&to, work->root);
    for (size_t done = 0; done < to.used; done += sizeof(struct node)) {
        struct node *staged = (struct node *)(to.staged + done);
        staged->links[0] = place_once(&to, staged->links[0]);
        staged->links[1] = place_once(&to, staged->links[1]);
    }
    return image_upload(&to);
}

/* ---- Copying a tree's values back ------------------------------------------------------------ */

static const struct node *unflatten(struct node *node, const struct node *from)
{
    node->value = from++->value;
    for (int side = 0; side < 2; side++)
        if (node->links[side])
            from = unflatten(node->links[side], from);
    return from;
}

static void pull_recursively(workload *work)
{
    image_download(&work->image);
    unflatten(work->root, (const struct node *)work->image.staged);
}

/* The host's nodes in the image's order, as a flatten can note them while it goes. */
static struct node **origins;

static struct node **record_origins(struct node *node, struct node **to)
{
    *to++ = node;
    for (int side = 0; side < 2; side++)
        if (node->links[side])
            to = record_origins(node->links[side], to);
    return to;
}

static void *send_recording(workload *work)
{
    origins = require_memory(malloc(work->objects * sizeof *origins));
    record_origins(work->root, origins);
    return send_flattened(work);
}

static void pull_by_array(workload *work)
{
    image_download(&work->image);
    const struct node *staged = (const struct node *)work->image.staged;
    for (size_t i = 0, count = work->objects; i < count; i++)
        origins[i]->value = staged[i].value;
}

/* ---- Shapes ---------------------------------------------------------------------------------- */

const shape scattered_tree = {
    .root_part = PART_NODE,
    .build = build_scattered_tree,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0},
              {"table", clear_table, send_with_table, 0},
              {"per node", free_each, send_each, 100000}},
    .pulls = {{"recursive", send_flattened, pull_recursively},
              {"by array", send_recording, pull_by_array}},
};

const shape ordered_tree = {
    .root_part = PART_NODE,
    .build = build_ordered_tree,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}, {"table", clear_table, send_with_table, 0}},
};

const shape scattered_list = {
    .root_part = PART_NODE,
    .build = build_list,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}, {"table", clear_table, send_with_table, 0}},
};

const shape random_graph = {
    .root_part = PART_NODE,
    .build = build_graph,
    .send = send,
    .sends = {{"table", clear_table, send_with_table, 0}},
};
