/* The structures that are moved. */
#ifndef STRUCTS_H
#define STRUCTS_H

#include <stddef.h>
#include <stdint.h>

/* Of a tree, a list or a graph. One link to each node is its owner, named as 2 * id + side, and
 * following only those visits each node once. */
struct node {
    struct node *links[2];
    uint32_t id, owner;
    uint64_t value;
};

struct row {
    size_t length;
    uint64_t *cells;
};

struct jagged {
    size_t count;
    struct row *rows;
};

struct entry {
    char *key;
    struct entry *next;
    uint64_t value;
};

struct hash_table {
    size_t count;
    struct entry **buckets;
};

enum scene_kind { SCENE_GROUP, SCENE_TRANSFORM, SCENE_MESH };

/* Begins each of the three below. */
struct scene_node {
    enum scene_kind kind;
    uint32_t id;
};

struct group {
    struct scene_node base;
    char *name;
    size_t count;
    struct scene_node **children;
};

struct transform {
    struct scene_node base;
    float matrix[12];
    struct scene_node *child;
};

struct mesh {
    struct scene_node base;
    size_t count;
    float *coordinates;
};

#endif
