/* The checker's ordered map. It also knows the order of insertion, so that its oldest can be
 * dropped. A record's first member is its node. All zeroes is an empty tree. It has no lock. */
#ifndef CHECK_TREE_H
#define CHECK_TREE_H

#include <stddef.h>
#include <stdint.h>

typedef struct fy_key {
    uint64_t major, minor;
} fy_key;

typedef struct fy_node {
    fy_key key;
    struct fy_node *left, *right, *older, *newer;
} fy_node;

typedef struct fy_tree {
    fy_node *root, *oldest, *newest;
    size_t count;
} fy_tree;

/* The key must not be in the tree. */
void fy_tree_insert(fy_tree *tree, fy_node *node, fy_key key);
void fy_tree_remove(fy_tree *tree, fy_node *node);

/* These return a record with the key's `major`, or NULL. */
void *fy_tree_find(const fy_tree *tree, fy_key key);
void *fy_tree_at_or_below(const fy_tree *tree, fy_key key);
void *fy_tree_at_or_above(const fy_tree *tree, fy_key key);

/* For records that the tree owns: finds one, or adds a zeroed one of `size` bytes. */
void *fy_tree_obtain(fy_tree *tree, fy_key key, size_t size);
void fy_tree_delete(fy_tree *tree, fy_node *node);
void fy_tree_clear(fy_tree *tree);

#endif
