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

enum { LETTERS = 26 };

struct trie {
    struct trie *children[LETTERS];
    uint64_t count; /* of the word that ends here */
};

struct body {
    float position[3], velocity[3], mass;
    uint32_t id;
};

/* Of an octree. A leaf has bodies, and any other has children. */
struct octant {
    struct octant *children[8];
    struct body *bodies;
    uint32_t count;
    float centre[3], half_width;
};

enum xml_kind { XML_ELEMENT, XML_ATTRIBUTE, XML_TEXT };

/* As in libxml2, an attribute's value is a text node below it. */
struct xml_node {
    enum xml_kind kind;
    uint32_t matches; /* what a query counts */
    const char *name; /* in the document's names */
    struct xml_node *children, *last, *parent, *next, *prev, *attributes;
    struct xml_document *document;
    char *content;
};

struct xml_document {
    struct xml_node *root;
    char *names; /* each once, end to end */
    size_t names_size;
};

struct sparse_row {
    size_t length;
    uint32_t *columns;
    double *values;
};

struct sparse_matrix {
    size_t count, nonzeros;
    struct sparse_row *rows;
};

/* Of a parsed program. A kernel counts its visits to each part. */
struct expression {
    uint32_t visits, count;
    struct expression **operands;
    char *symbol; /* if it has no operands */
};

struct statement {
    uint32_t visits, line;
    struct expression *value;
    char *comment;
    struct statement *next;
};

struct variable {
    uint32_t visits;
    char *name;
};

struct function {
    uint32_t visits, count;
    char *name;
    struct variable **variables;
    struct statement *body;
};

struct program {
    size_t count;
    struct function **functions;
};

#endif
