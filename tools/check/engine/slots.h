/* The pointers that uploads have left in blocks: suspects, and links that lead to other blocks.
 * Each block here is its own storage. */
#ifndef CHECK_ENGINE_SLOTS_H
#define CHECK_ENGINE_SLOTS_H

#include "suspects.h"

/* Replaces the range's slots with those in the host's bytes, which must be readable. */
void fy_slots_upload(fy_block *block, size_t offset, uintptr_t source, size_t size,
                     const char *call);
void fy_slots_copy(fy_block *to, size_t to_offset, const fy_block *from, size_t from_offset,
                   size_t size);
void fy_slots_erase(fy_block *block, size_t offset, size_t size);

/* The block has been freed, so the links to it become suspects. */
void fy_slots_orphan(fy_block *block);

/* The likeliest suspects within a kernel's reach. A harmless one of either side must not hide one
 * of the other. */
typedef struct fy_reach {
    fy_suspect host, freed;
} fy_reach;

static inline void fy_reach_add(fy_reach *reach, const fy_suspect *suspect)
{
    fy_suspect *best = suspect->sort == SORT_FREED ? &reach->freed : &reach->host;
    if (suspect->odds > best->odds)
        *best = *suspect;
}

/* Adds what is in the block, and in those that it leads to. */
void fy_slots_search(fy_block *block, fy_reach *reach);

void fy_slots_abandon(void);

#endif
