/* The host's structs. `ferry gen --opencl tree.h > tree.cl.h` writes the kernel's. */
#ifndef TREE_H
#define TREE_H

#include <stddef.h>
#include <stdint.h>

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

#endif
