/* The blocks and objects that drivers have given out: all that live, and the latest freed. */
#ifndef CHECK_ENGINE_BLOCKS_H
#define CHECK_ENGINE_BLOCKS_H

#include "../events.h"
#include "../host.h"
#include "../report.h"
#include "order.h"
#include "../tree.h"

typedef struct fy_block fy_block;

/* The pointers that were uploaded into a block, and what slots.c remembers of its searches. */
typedef struct fy_contents {
    fy_tree slots;
    uint64_t visited_by, searched_at;
    const struct fy_slot *found;
    fy_block *next_to_visit;
} fy_contents;

struct fy_block {
    fy_node node;
    allocation made;
    stack_id made_at, freed_at;
    const char *freed_by; /* NULL while the program holds it */
    bool is_gone;         /* freed, and kept alive by no sub-buffer */
    bool went_on_queue;
    size_t references, children;

    fy_block *parent;
    fy_block *storage; /* whose bytes these are: the outermost parent, or itself */
    size_t origin;     /* where it starts in those */

    /* These are kept only in a block that is its own storage. */
    fy_uses uses;
    fy_contents contents;
    fy_tree mappings;
    bool lost_mappings;
    stack_id store_freed_at;
    const char *store_freed_by;
};

/* Replaces whatever was recorded in the same place. */
void fy_block_add(const allocation *made, stack_id where);

/* The program has let go of it. The pointer must not be used again. */
void fy_block_release(fy_block *block, const char *call, stack_id where);

fy_block *fy_block_live(place where);

/* Also finds a freed one. */
fy_block *fy_block_recorded(place where);

/* Finds a freed one only if nothing else has taken its address since, which is slow to tell. It may
 * call fy_driver_knows, with all that follows from that. */
fy_block *fy_block_at(place where);

/* The nearest live block that starts at or below the address. */
fy_block *fy_block_below(uintptr_t address);

/* The live blocks, oldest first. Pass NULL for the first. */
fy_block *fy_block_next(const fy_block *block);

/* Something else is at these addresses now. */
void fy_blocks_forget_freed(uintptr_t start, size_t size);

/* The heap has taken back this range, so what was registered in it is no longer pinned memory. */
void fy_blocks_forget_registered(uintptr_t start, size_t size);

/* False for most values that were never in a block. */
bool fy_blocks_may_hold(uintptr_t address);

void fy_blocks_abandon(void);

static inline size_t fy_block_offset(const fy_block *block, place where)
{
    return where.at - block->made.start.at;
}

static inline place fy_address(uintptr_t address)
{
    return (place){0, address};
}

#endif
