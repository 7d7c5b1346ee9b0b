/* What the shapes of 32-byte nodes are made of. */
#ifndef NODES_H
#define NODES_H

#include "shape.h"

/* node_copies.c */
void free_each(workload *work);
void *send_each(workload *work);
void *send_nodes_flattened(workload *work);
void clear_table(workload *work);
void *send_with_table(workload *work);
void pull_nodes_recursively(workload *work);
void *send_nodes_recording(workload *work);
void pull_nodes_by_array(workload *work);
void pull_nodes_and_links(workload *work);

/* fragments.c */
void fragment_heap(size_t blocks);
void *new_object_among_others(size_t size);

/* slabs.c */
void reserve_slabs(size_t nodes);
void *new_object_in_slab(size_t size);
void *send_slabs(workload *work);
void pull_slabs(workload *work);

#endif
