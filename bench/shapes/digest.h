/* Checks a copy where it lies: a kernel follows every pointer, and hashes what it finds together
 * with the path that led there. */
#ifndef DIGEST_H
#define DIGEST_H

#include <ferry.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum part {
    PART_NODE,
    PART_JAGGED,
    PART_ROW,
    PART_JSON,
    PART_HASH_TABLE,
    PART_BUCKETS,
    PART_SCENE,
    PART_TRIE,
    PART_OCTANT,
    PART_XML_DOCUMENT,
    PART_XML_NODES,
    PART_SPARSE_MATRIX,
    PART_SPARSE_ROWS,
    PART_PROGRAM,
    PART_FUNCTIONS,
    PART_EXPRESSION
} part;

/* What a user's kernel might do before a pull. */
typedef enum change {
    CHANGE_NOTHING,
    CHANGE_VALUES, /* one in each node, or all that an array holds */
    CHANGE_LINKS   /* of a tree: that, and a tenth of the nodes swap their children */
} change;

/* One copy of a structure. */
typedef struct copy {
    const ferry_device *device; /* NULL for the host's */
    void *root;
    size_t reach; /* a link that leads further than this from the root was not translated */
    size_t objects;
    part root_part;
    bool has_offsets; /* links count from the start of its block */
} copy;

/* Ends the process if a link leaves the copy. */
uint64_t digest(const copy *of, change kernel);

#ifdef __cplusplus
}
#endif

#endif
