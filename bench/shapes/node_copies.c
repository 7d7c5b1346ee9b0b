/* Hand-written copies of 32-byte nodes, wherever they lie. */
#include "kernel.h"
#include "nodes.h"
#include "raw.h"

/* ---- An allocation and a copy for each node -------------------------------------------------- */

static void **allocated;
static size_t allocated_count;

void free_each(workload *work)
{
    while (allocated_count)
        raw_free(work->image.device, allocated[--allocated_count]);
    free(allocated);
    allocated = require_memory(malloc(work->objects * sizeof *allocated));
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

void *send_each(workload *work)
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

void *send_nodes_flattened(workload *work)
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

void clear_table(workload *work)
{
    unsigned bits = 1;
    while ((size_t)1 << bits < 2 * work->objects)
        bits++;
    if (bits != table_bits) {
        free(table);
        table = require_memory(malloc(sizeof *table << bits));
        table_bits = bits;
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

void *send_with_table(workload *work)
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

void pull_nodes_recursively(workload *work)
{
    image_download(&work->image);
    unflatten(work->root, (const struct node *)work->image.staged);
}

static void **record_origins(struct node *node, void **to)
{
    *to++ = node;
    for (int side = 0; side < 2; side++)
        if (node->links[side])
            to = record_origins(node->links[side], to);
    return to;
}

void *send_nodes_recording(workload *work)
{
    record_origins(work->root, new_origins(work));
    return send_nodes_flattened(work);
}

void pull_nodes_by_array(workload *work)
{
    image_download(&work->image);
    const struct node *staged = (const struct node *)work->image.staged;
    void *const *origins = work->origins;
    for (size_t i = 0, count = work->objects; i < count; i++)
        ((struct node *)origins[i])->value = staged[i].value;
}

void pull_nodes_and_links(workload *work)
{
    image_download(&work->image);
    const struct node *staged = (const struct node *)work->image.staged;
    const struct node *remote = (const struct node *)work->image.remote;
    void *const *origins = work->origins;
    for (size_t i = 0, count = work->objects; i < count; i++) {
        struct node node = staged[i];
        for (int side = 0; side < 2; side++)
            if (node.links[side])
                node.links[side] = origins[node.links[side] - remote];
        *(struct node *)origins[i] = node;
    }
}
