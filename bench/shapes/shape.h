/* A kind of structure: how to build it, and the ways to move it. */
#ifndef SHAPE_H
#define SHAPE_H

#include "digest.h"
#include "structs.h"
#include "workload.h"

typedef ferry_mirror *sender(ferry_device *device, void *root, const ferry_send_options *how);

typedef struct hand_send {
    const char *name;
    void (*prepare)(workload *work); /* before each run, off the clock; may be NULL */
    void *(*run)(workload *work);    /* gets an empty image, and returns the root on the device */
    size_t most_objects;             /* 0 for any number; if set, the copy is in many blocks */
} hand_send;

typedef struct hand_pull {
    const char *name;
    void *(*send)(workload *work); /* once, off the clock */
    void (*run)(workload *work);
    change after; /* what it trusts the kernel to have kept to */
} hand_pull;

enum { MOST_SENDS = 3, MOST_PULLS = 3 };

typedef struct shape {
    part root_part;
    void *(*build)(size_t objects); /* about as many */
    sender *send;
    hand_send sends[MOST_SENDS];
    hand_pull pulls[MOST_PULLS];
} shape;

extern const shape scattered_tree, ordered_tree, random_graph, scattered_list;
extern const shape jagged_rows, json_document, chained_hash_table, scene_graph, mixed_program;
extern const shape word_trie, octree, xml_dom, sparse_rows, fragmented_tree, slab_tree;

/* Of a cJSON document with a million nodes. */
enum { USUAL_JSON_OBJECTS = 2000000 };

#endif
