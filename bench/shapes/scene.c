/* A scene graph: three node types behind one base, with names, arrays of child pointers and arrays
 * of floats. It is allocated depth first, as a loader would. */
#include "shape.h"

enum { MOST_CHILDREN = 12, MOST_VERTICES = 8 };

FERRY_DECLARE(scene_node, struct scene_node);

FERRY_TYPE(group, struct group, group)
{
    FERRY_STRING(group->name);
    FERRY_ARRAY(group->children, group->count);
    for (size_t i = 0; i < group->count; i++)
        FERRY_ONE(group->children[i], scene_node);
}

FERRY_TYPE(transform, struct transform, transform)
{
    FERRY_ONE(transform->child, scene_node);
}

FERRY_TYPE(mesh, struct mesh, mesh)
{
    FERRY_ARRAY(mesh->coordinates, mesh->count);
}

FERRY_TYPE(scene_node, struct scene_node, node)
{
    switch (node->kind) {
    case SCENE_GROUP:
        FERRY_INCLUDE(node, group, 1);
        break;
    case SCENE_TRANSFORM:
        FERRY_INCLUDE(node, transform, 1);
        break;
    case SCENE_MESH:
        FERRY_INCLUDE(node, mesh, 1);
        break;
    }
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, scene_node, 1, how);
}

static void *build_subtree(size_t nodes);

static void *new_node(enum scene_kind kind, size_t size)
{
    static uint32_t next_id;
    struct scene_node *node = new_object(size);
    *node = (struct scene_node){kind, next_id++};
    return node;
}

static void randomise(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_below(1000);
}

static struct mesh *build_mesh(void)
{
    struct mesh *mesh = new_node(SCENE_MESH, sizeof *mesh);
    mesh->count = 3 * (1 + random_below(MOST_VERTICES));
    mesh->coordinates = new_object(mesh->count * sizeof(float));
    randomise(mesh->coordinates, mesh->count);
    return mesh;
}

static struct transform *build_transform(size_t below)
{
    struct transform *transform = new_node(SCENE_TRANSFORM, sizeof *transform);
    randomise(transform->matrix, sizeof transform->matrix / sizeof(float));
    transform->child = build_subtree(below);
    return transform;
}

static struct group *build_group(size_t below)
{
    struct group *group = new_node(SCENE_GROUP, sizeof *group);
    const size_t count = 2 + random_below((below < MOST_CHILDREN ? below : MOST_CHILDREN) - 1);
    group->name = new_string("group-", group->base.id);
    group->count = count;
    group->children = new_object(count * sizeof *group->children);
    for (size_t i = 0; i < count; i++)
        group->children[i] = build_subtree((below + i) / count);
    return group;
}

static void *build_subtree(size_t nodes)
{
    if (nodes == 1)
        return build_mesh();
    if (nodes == 2 || random_below(3) == 0)
        return build_transform(nodes - 1);
    return build_group(nodes - 1);
}

/* A node has about one array or name. */
static void *build(size_t objects)
{
    return build_subtree(objects / 2);
}

/* Returns the node's address on the device. */
static struct scene_node *flatten(image *to, const struct scene_node *node)
{
    struct scene_node *remote = (struct scene_node *)(to->remote + to->used);
    if (node->kind == SCENE_GROUP) {
        struct group *group = image_add(to, node, sizeof *group);
        struct scene_node **children = image_add(to, group->children, group->count * sizeof node);
        group->name = image_add_string(to, group->name);
        group->children = image_remote(to, children);
        for (size_t i = 0; i < group->count; i++)
            children[i] = flatten(to, children[i]);
    } else if (node->kind == SCENE_TRANSFORM) {
        struct transform *transform = image_add(to, node, sizeof *transform);
        transform->child = flatten(to, transform->child);
    } else {
        struct mesh *mesh = image_add(to, node, sizeof *mesh);
        mesh->coordinates = image_add_plain(to, mesh->coordinates, mesh->count * sizeof(float));
    }
    return remote;
}

static void *send_flattened(workload *work)
{
    flatten(&work->image, work->root);
    return image_upload(&work->image);
}

const shape scene_graph = {
    .root_part = PART_SCENE,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
};
