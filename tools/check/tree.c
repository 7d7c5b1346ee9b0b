/* A treap: a search tree by key, and a heap by a hash of the key, which keeps it balanced. */
#include "tree.h"

#include "host.h"

static bool precedes(fy_key a, fy_key b)
{
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
}

static uint64_t priority(const fy_node *node)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t mixed = (node->key.major * odd + node->key.minor) * odd;
    return (mixed ^ (mixed >> 32)) * odd;
}

static fy_node **toward(fy_node *from, fy_key key)
{
    return precedes(key, from->key) ? &from->left : &from->right;
}

/* Shares out the subtree `rest` between the node's two sides. */
static void split(fy_node *rest, fy_node *node)
{
    fy_node **left = &node->left, **right = &node->right;
    while (rest) {
        if (precedes(rest->key, node->key)) {
            *left = rest;
            left = &rest->right;
            rest = *left;
        } else {
            *right = rest;
            right = &rest->left;
            rest = *right;
        }
    }
    *left = *right = NULL;
}

static void merge(fy_node **link, fy_node *left, fy_node *right)
{
    while (left && right) {
        if (priority(left) > priority(right)) {
            *link = left;
            link = &left->right;
            left = *link;
        } else {
            *link = right;
            link = &right->left;
            right = *link;
        }
    }
    *link = left ? left : right;
}

void fy_tree_insert(fy_tree *tree, fy_node *node, fy_key key)
{
    *node = (fy_node){.key = key, .older = tree->newest};
    fy_node **link = &tree->root;
    while (*link && priority(*link) > priority(node))
        link = toward(*link, key);
    split(*link, node);
    *link = node;

    *(tree->newest ? &tree->newest->newer : &tree->oldest) = node;
    tree->newest = node;
    tree->count++;
}

void fy_tree_remove(fy_tree *tree, fy_node *node)
{
    fy_node **link = &tree->root;
    while (*link != node)
        link = toward(*link, node->key);
    merge(link, node->left, node->right);

    *(node->older ? &node->older->newer : &tree->oldest) = node->newer;
    *(node->newer ? &node->newer->older : &tree->newest) = node->older;
    tree->count--;
}

void *fy_tree_at_or_below(const fy_tree *tree, fy_key key)
{
    fy_node *best = NULL;
    for (fy_node *node = tree->root; node; node = *toward(node, key))
        if (!precedes(key, node->key))
            best = node;
    return best && best->key.major == key.major ? best : NULL;
}

void *fy_tree_at_or_above(const fy_tree *tree, fy_key key)
{
    fy_node *best = NULL;
    for (fy_node *node = tree->root; node;) {
        if (precedes(node->key, key)) {
            node = node->right;
        } else {
            best = node;
            node = node->left;
        }
    }
    return best && best->key.major == key.major ? best : NULL;
}

void *fy_tree_find(const fy_tree *tree, fy_key key)
{
    fy_node *node = fy_tree_at_or_below(tree, key);
    return node && node->key.minor == key.minor ? node : NULL;
}

void *fy_tree_obtain(fy_tree *tree, fy_key key, size_t size)
{
    fy_node *node = fy_tree_find(tree, key);
    if (!node) {
        node = own_alloc(size);
        fy_tree_insert(tree, node, key);
    }
    return node;
}

void fy_tree_delete(fy_tree *tree, fy_node *node)
{
    fy_tree_remove(tree, node);
    own_free(node);
}

void fy_tree_clear(fy_tree *tree)
{
    while (tree->oldest)
        fy_tree_delete(tree, tree->oldest);
}
