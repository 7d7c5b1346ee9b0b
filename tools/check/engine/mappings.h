/* The parts of blocks that the host has mapped. */
#ifndef CHECK_ENGINE_MAPPINGS_H
#define CHECK_ENGINE_MAPPINGS_H

#include "blocks.h"

/* Reports a device's use of a range that is mapped for writing, or its write to any mapped one. */
void fy_check_unmapped(const fy_block *block, size_t offset, size_t size, bool writes,
                       const char *call, const char *role);

static inline bool fy_has_mappings(const fy_block *block)
{
    return block->storage->mappings.count > 0;
}

#endif
