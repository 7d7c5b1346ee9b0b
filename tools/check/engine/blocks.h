/* The blocks and objects that drivers have given out: all that live, and the latest freed. */
#ifndef CHECK_ENGINE_BLOCKS_H
#define CHECK_ENGINE_BLOCKS_H

#include "../events.h"
#include "../host.h"
#include "../report.h"
#include "../tree.h"
#include "order.h"

#include <sys/queue.h>

typedef struct fy_block fy_block;

/* The pointers that were uploaded into a block, and what slots.c remembers of its searches. */
typedef struct fy_contents {
    fy_tree slots;
    LIST_HEAD(, fy_slot) linked_from; /* other blocks' slots that point here */
    uint64_t visited_by, searched_at;
    const struct fy_slot *found[2];
    fy_block *next_to_visit;
    const char *kernel; /* the last to be given the block since a link was uploaded */
    bool had_other_kernels;
} fy_contents;

struct fy_block {
    fy_node node;
    allocation made;
    stack_id made_at, freed_at;
    const char *freed_by; /* NULL while the program holds it */
    bool is_gone;         /* freed, and kept alive by no sub-buffer */
    bool went_on_queue;
    size_t references, children;
    const char *carried_to; /* the last kernel to be given it in a struct */

    fy_block *parent;
    fy_block *storage; /* whose bytes these are: the outermost parent, or itself */
    size_t origin;     /* where it starts in those */

    /* These are kept only in a block that is its own storage. */
    fy_uses uses;
    fy_contents contents;
    fy_tree mappings;
    struct fy_mapping *last_ended;
    bool lost_mappings;
    stack_id store_freed_at;
    const char *store_freed_by;
};

/* Replaces whatever was recorded in the same place. */
void fy_block_add(const allocation *made, stack_id where);

/* The program has let go of it. The pointer must not be used again. */
void fy_block_release(fy_block *block, const char *call, stack_id where);

/* Leaves no record. It must have no sub-buffers. */
void fy_block_forget(fy_block *block);

fy_block *fy_block_live(place where);

/* Also finds a freed one. */
fy_block *fy_block_recorded(place where);

/* Finds a freed one only if nothing else has taken its address since, which is slow to tell. It may
 * call fy_driver_knows, with all that follows from that. */
fy_block *fy_block_at(place where);

/* The nearest live block that starts at or below the address. */
fy_block *fy_block_below(uintptr_t address);

/* Whether the address is just past a live block that `inside` points into, as in (begin, end). It
 * then says nothing about the block that happens to start there. */
bool fy_is_end_pointer(uintptr_t address, uintptr_t inside);

/* The live blocks, oldest first. Pass NULL for the first. */
fy_block *fy_block_next(const fy_block *block);

/* Something else is at these addresses now. */
void fy_blocks_forget_freed(uintptr_t start, size_t size);

/* The heap has taken back this range, so what was registered in it is no longer pinned memory. */
void fy_blocks_forget_registered(uintptr_t start, size_t size);

/* No pool keeps the addresses of the blocks that were freed into one. */
void fy_blocks_unpool(void);

/* False for most values that were never in a block. */
bool fy_blocks_may_hold(uintptr_t address);

void fy_blocks_abandon(void);

/* A kernel may be given an unmapped address as a base, and reach only what is mapped beyond it. If
 * it does touch the gap, it faults. */
static inline bool fy_block_is_gap(const fy_block *block)
{
    return block->is_gone && block->made.is_virtual;
}

static inline size_t fy_block_offset(const fy_block *block, place where)
{
    return where.at - block->made.start.at;
}

static inline place fy_address(uintptr_t address)
{
    return (place){0, address};
}

#endif
