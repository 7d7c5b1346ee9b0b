/* A trie that counts words, grown by inserting them. Most of its links are NULL. */
#include "shape.h"

enum { SHORTEST_WORD = 3, LONGEST_WORD = 12 };

FERRY_TYPE(trie, struct trie, node)
{
    for (size_t i = 0; i < LETTERS; i++)
        FERRY_ONE(node->children[i], trie);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, trie, 1, how);
}

static struct trie *new_node(void)
{
    return memset(new_object(sizeof(struct trie)), 0, sizeof(struct trie));
}

/* Common letters come far more often, so words share their beginnings. */
static size_t random_letter(void)
{
    static const char by_frequency[] = "etaoinshrdlcumwfgypbvkjxqz";
    return (size_t)(by_frequency[random_below(1 + random_below(LETTERS))] - 'a');
}

static void *build(size_t nodes)
{
    struct trie *root = new_node();
    for (size_t made = 1; made < nodes;) {
        struct trie *node = root;
        size_t left = SHORTEST_WORD + random_below(LONGEST_WORD - SHORTEST_WORD + 1);
        for (; left && made < nodes; left--) {
            struct trie **link = &node->children[random_letter()];
            if (!*link) {
                *link = new_node();
                made++;
            }
            node = *link;
        }
        node->count++;
    }
    return root;
}

/* Writes a subtree from `to` on, and returns its end. */
static struct trie *flatten(const image *in, const struct trie *node, struct trie *to)
{
    struct trie *staged = to++;
    *staged = *node;
    for (size_t i = 0; i < LETTERS; i++) {
        if (node->children[i]) {
            staged->children[i] = image_remote(in, to);
            to = flatten(in, node->children[i], to);
        }
    }
    return to;
}

static void *send_flattened(workload *work)
{
    image *to = &work->image;
    to->used = (size_t)((char *)flatten(to, work->root, (struct trie *)to->staged) - to->staged);
    return image_upload(to);
}

static void **record_origins(struct trie *node, void **to)
{
    *to++ = node;
    for (size_t i = 0; i < LETTERS; i++)
        if (node->children[i])
            to = record_origins(node->children[i], to);
    return to;
}

static void *send_recording(workload *work)
{
    record_origins(work->root, new_origins(work));
    return send_flattened(work);
}

static void pull_by_array(workload *work)
{
    image_download(&work->image);
    const struct trie *staged = (const struct trie *)work->image.staged;
    void *const *origins = work->origins;
    for (size_t i = 0, count = work->objects; i < count; i++)
        ((struct trie *)origins[i])->count = staged[i].count;
}

const shape word_trie = {
    .root_part = PART_TRIE,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
    .pulls = {{"by array", send_recording, pull_by_array, CHANGE_VALUES}},
};
