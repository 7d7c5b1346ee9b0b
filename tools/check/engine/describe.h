/* The words and notes that several rules' findings share. */
#ifndef CHECK_ENGINE_DESCRIBE_H
#define CHECK_ENGINE_DESCRIBE_H

#include "blocks.h"

/* "device memory", "an event" */
const char *fy_block_noun(const fy_block *block);

/* "host heap memory", "host stack memory" */
const char *fy_host_noun(host_kind kind);

/* Notes where it was allocated, and where freed. */
void fy_describe_block(report *finding, const fy_block *block);
void fy_describe_host(report *finding, host_block block);

/* Describes the block, if there is one, gives the cure and sends the finding. */
void fy_conclude(report *finding, const fy_block *block, const char *cure);

/* False, with a finding, if the block or the host memory that it lives in has been freed.
 * `role` is what it is to the call: "the source". */
bool fy_check_alive(const fy_block *block, const char *call, const char *role);

/* False, with a finding, if the size is a negative number that was converted to size_t. */
bool fy_check_size(const char *call, size_t size);

static inline bool fy_is_usable(const fy_block *block)
{
    return !block->is_gone && !block->storage->store_freed_by;
}

#endif
