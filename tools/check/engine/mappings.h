/* The parts of blocks that the host has mapped. */
#ifndef CHECK_ENGINE_MAPPINGS_H
#define CHECK_ENGINE_MAPPINGS_H

#include "blocks.h"

/* A command's use of a block. `part` has an offset into the block for its start, and pitches. */
typedef struct fy_access {
    const char *call, *role;
    queue_id queue;
    region part;
    bool writes;
} fy_access;

/* Reports a device's use of a range that will be mapped for writing when the command runs, or its
 * write to any mapped one. */
void fy_check_unmapped(const fy_block *block, const fy_access *use);

/* Whether one mapping of the block, which is its own storage, covers all of it. */
bool fy_is_mapped_whole(const fy_block *block);

void fy_mappings_clear(fy_block *block);

static inline bool fy_has_mappings(const fy_block *block)
{
    return block->storage->mappings.count > 0 || block->storage->last_ended;
}

#endif
