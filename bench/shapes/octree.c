/* An octree of a star cluster, grown by inserting bodies. A leaf has room for a few, and when it
 * overflows it hands them down and frees its array. */
#include "kernel.h"
#include "shape.h"

enum { LEAF_BODIES = 8 };

FERRY_TYPE(octant, struct octant, octant)
{
    for (size_t i = 0; i < 8; i++)
        FERRY_ONE(octant->children[i], octant);
    FERRY_ARRAY(octant->bodies, octant->count);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, octant, 1, how);
}

/* ---- Building -------------------------------------------------------------------------------- */

static size_t live_objects;

static struct octant *new_leaf(float half_width)
{
    struct octant *leaf = require_memory(calloc(1, sizeof *leaf));
    leaf->half_width = half_width;
    leaf->bodies = require_memory(malloc(LEAF_BODIES * sizeof *leaf->bodies));
    live_objects += 2;
    return leaf;
}

static struct octant *child_for(struct octant *parent, const struct body *body)
{
    unsigned index = 0;
    for (unsigned axis = 0; axis < 3; axis++)
        index |= (unsigned)(body->position[axis] >= parent->centre[axis]) << axis;
    if (!parent->children[index]) {
        const float half = parent->half_width / 2;
        struct octant *child = parent->children[index] = new_leaf(half);
        for (unsigned axis = 0; axis < 3; axis++)
            child->centre[axis] = parent->centre[axis] + (index >> axis & 1 ? half : -half);
    }
    return parent->children[index];
}

static void split(struct octant *leaf)
{
    for (size_t i = 0; i < leaf->count; i++) {
        struct octant *child = child_for(leaf, &leaf->bodies[i]);
        child->bodies[child->count++] = leaf->bodies[i];
    }
    free(leaf->bodies);
    live_objects--;
    leaf->bodies = NULL;
    leaf->count = 0;
}

static void insert(struct octant *octant, const struct body *body)
{
    for (; !octant->bodies || octant->count == LEAF_BODIES; octant = child_for(octant, body))
        if (octant->bodies)
            split(octant);
    octant->bodies[octant->count++] = *body;
}

/* Denser towards the middle. */
static struct body random_body(uint32_t id)
{
    struct body body = {.mass = 1, .id = id};
    const double radius = random_fraction();
    for (size_t axis = 0; axis < 3; axis++)
        body.position[axis] = (float)(radius * (2 * random_fraction() - 1));
    return body;
}

/* Only the bodies that are there are sent, so this comes last. */
static void count_subtree(const struct octant *octant)
{
    count_object(sizeof *octant);
    if (octant->bodies)
        count_object(octant->count * sizeof *octant->bodies);
    for (size_t i = 0; i < 8; i++)
        if (octant->children[i])
            count_subtree(octant->children[i]);
}

static void *build(size_t objects)
{
    live_objects = 0;
    struct octant *root = new_leaf(1);
    for (uint32_t id = 0; live_objects < objects; id++) {
        const struct body body = random_body(id);
        insert(root, &body);
    }
    count_subtree(root);
    return root;
}

/* ---- By hand --------------------------------------------------------------------------------- */

/* Octants fill the image from its start and bodies from its end, so a pull takes only bodies. */
typedef struct two_ends {
    const image *in;
    struct octant *octants;
    struct body *bodies;
} two_ends;

static struct octant *flatten(two_ends *to, const struct octant *octant)
{
    struct octant *staged = to->octants++;
    *staged = *octant;
    if (octant->bodies) {
        to->bodies -= octant->count;
        memcpy(to->bodies, octant->bodies, octant->count * sizeof *to->bodies);
        staged->bodies = image_remote(to->in, to->bodies);
    } else {
        for (size_t i = 0; i < 8; i++)
            if (octant->children[i])
                staged->children[i] = flatten(to, octant->children[i]);
    }
    return image_remote(to->in, staged);
}

static struct body *end_of(const image *in)
{
    return (struct body *)(in->staged + in->capacity);
}

static void *send_flattened(workload *work)
{
    image *in = &work->image;
    flatten(&(two_ends){in, (struct octant *)in->staged, end_of(in)}, work->root);
    in->used = in->capacity;
    return image_upload(in);
}

/* Each leaf's array on the host, in the order that they were sent. */
static struct leaf_origin {
    struct body *bodies;
    size_t count;
} * leaves;
static size_t leaf_count, body_count;

static void record_leaves(const struct octant *octant)
{
    if (octant->bodies)
        leaves[leaf_count++] = (struct leaf_origin){octant->bodies, octant->count};
    body_count += octant->count;
    for (size_t i = 0; i < 8; i++)
        if (octant->children[i])
            record_leaves(octant->children[i]);
}

static void *send_recording(workload *work)
{
    free(leaves);
    leaves = require_memory(malloc(work->objects * sizeof *leaves));
    leaf_count = body_count = 0;
    record_leaves(work->root);
    return send_flattened(work);
}

static void pull_bodies(workload *work)
{
    struct body *staged = end_of(&work->image);
    image_download_part(&work->image, staged - body_count, body_count * sizeof *staged);
    for (const struct leaf_origin *leaf = leaves, *end = leaf + leaf_count; leaf < end; leaf++) {
        staged -= leaf->count;
        memcpy(leaf->bodies, staged, leaf->count * sizeof *staged);
    }
}

const shape octree = {
    .root_part = PART_OCTANT,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
    .pulls = {{"bodies by array", send_recording, pull_bodies, CHANGE_VALUES}},
};
