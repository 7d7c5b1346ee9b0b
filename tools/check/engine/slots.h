/* The pointers that uploads have left in blocks: host pointers, and links that lead to other
 * blocks. Each block here is its own storage. */
#ifndef CHECK_ENGINE_SLOTS_H
#define CHECK_ENGINE_SLOTS_H

#include "blocks.h"

/* How sure it is that a word is a host pointer, and not a number or stale padding. */
typedef enum fy_odds {
    ODDS_NONE,
    ODDS_FAINT, /* worth mentioning only if the kernel faults */
    ODDS_LIKELY
} fy_odds;

typedef struct fy_suspect {
    fy_odds odds;
    uintptr_t value;
    host_block target;
    size_t offset;           /* in the block or the argument that holds it */
    const char *uploaded_by; /* NULL in an argument */
    stack_id uploaded_at;
} fy_suspect;

/* Weighs a word that points into no live block. */
fy_suspect fy_suspect_of(uintptr_t value);

/* Replaces the range's slots with those in the host's bytes, which must be readable. */
void fy_slots_upload(fy_block *block, size_t offset, uintptr_t source, size_t size,
                     const char *call);
void fy_slots_copy(fy_block *to, size_t to_offset, const fy_block *from, size_t from_offset,
                   size_t size);
void fy_slots_erase(fy_block *block, size_t offset, size_t size);

/* The likeliest host pointer in the block or in those that it leads to, or NULL. */
const fy_suspect *fy_slots_search(fy_block *block);

void fy_slots_abandon(void);

#endif
