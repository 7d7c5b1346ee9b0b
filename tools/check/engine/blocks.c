#include "blocks.h"

#include "flights.h"
#include "mappings.h"
#include "outside.h"
#include "slots.h"

#include <string.h>

enum {
    MAX_FREED = 8192,
    OWN_PAGES = 2 << 20 /* a driver carves smaller blocks from pages that it keeps mapped */
};

/* No two blocks overlap, within one tree or between them. */
static struct {
    fy_tree live, freed;
    uintptr_t low, high;
} blocks;

static fy_key key_of(place where)
{
    return where.object ? (fy_key){1, where.object} : (fy_key){0, where.at};
}

static size_t span_of(const allocation *made)
{
    return made->size ? made->size : 1;
}

/* The last block to overlap the range. An object is found whatever the offset. */
static fy_block *overlapping(const fy_tree *tree, place start, size_t size)
{
    if (start.object)
        return fy_tree_find(tree, key_of(start));
    fy_block *block = fy_tree_at_or_below(tree, (fy_key){0, start.at + size - 1});
    return block && block->made.start.at + span_of(&block->made) > start.at ? block : NULL;
}

static void forget_freed(place start, size_t size)
{
    for (fy_block *old; (old = overlapping(&blocks.freed, start, size));)
        fy_tree_delete(&blocks.freed, &old->node);
}

static void bury(fy_block *block)
{
    fy_tree_remove(&blocks.live, &block->node);
    fy_slots_erase(block, 0, SIZE_MAX);
    fy_slots_orphan(block);
    fy_mappings_clear(block);
    fy_store_detach(block);
    if (block->made.kind == MEMORY_SHARED)
        fy_store_evict(block->made.start.at, block->freed_by, block->freed_at);
    if (block->made.is_users_memory) {
        own_free(block);
        return;
    }
    block->is_gone = true;
    block->parent = NULL;
    block->storage = block;
    fy_tree_insert(&blocks.freed, &block->node, block->node.key);
    if (blocks.freed.count > MAX_FREED)
        fy_tree_delete(&blocks.freed, blocks.freed.oldest);
}

void fy_block_release(fy_block *block, const char *call, stack_id where)
{
    block->references = 0;
    block->freed_by = call;
    block->freed_at = where;
    while (block && !block->references && !block->children) {
        fy_block *parent = block->parent;
        bury(block);
        if (parent)
            parent->children--;
        block = parent;
    }
}

void fy_block_forget(fy_block *block)
{
    const place start = block->made.start;
    fy_block_release(block, NULL, 0);
    forget_freed(start, 1);
}

static fy_block *youngest_descendant(fy_block *block)
{
    for (fy_block *later = fy_block_next(block); later && block->children;
         later = fy_block_next(later))
        if (later->parent == block)
            block = later;
    return block;
}

/* The driver has given out this place again, so what was there went by a call that was not seen. */
static void make_room(const allocation *made)
{
    for (fy_block *old; (old = overlapping(&blocks.live, made->start, span_of(made)));)
        fy_block_release(youngest_descendant(old), made->call, 0);
    forget_freed(made->start, span_of(made));
}

static void widen_bounds(uintptr_t start, size_t size)
{
    if (!blocks.high || start < blocks.low)
        blocks.low = start;
    if (start + size > blocks.high)
        blocks.high = start + size;
}

void fy_block_add(const allocation *made, stack_id where)
{
    make_room(made);
    fy_block *block = own_alloc(sizeof *block);
    *block = (fy_block){.made = *made, .made_at = where, .references = 1, .storage = block};
    if (made->parent.object && (block->parent = fy_block_live(made->parent))) {
        block->parent->children++;
        block->storage = block->parent->storage;
        block->origin = block->parent->origin + made->parent.at;
    }
    if (made->start.object)
        block->made.start.at = 0;
    else
        widen_bounds(made->start.at, span_of(made));
    fy_tree_insert(&blocks.live, &block->node, key_of(made->start));
    fy_store_attach(block);
}

bool fy_blocks_may_hold(uintptr_t address)
{
    return address >= blocks.low && address < blocks.high;
}

static fy_block *holding(const fy_tree *tree, place where)
{
    return where.object || fy_blocks_may_hold(where.at) ? overlapping(tree, where, 1) : NULL;
}

fy_block *fy_block_live(place where)
{
    return holding(&blocks.live, where);
}

fy_block *fy_block_recorded(place where)
{
    fy_block *block = fy_block_live(where);
    return block ? block : holding(&blocks.freed, where);
}

static bool is_reused(const fy_block *freed, uintptr_t address)
{
    if (fy_is_live_host(host_block_at(address)))
        return true;
    if (freed->went_on_queue)
        return false; /* its pool keeps the address, so the driver may well know it */
    bool was_unmapped = freed->made.kind == MEMORY_DEVICE || freed->made.size >= OWN_PAGES;
    return fy_driver_knows(address) || (was_unmapped && fy_host_can_read(address));
}

fy_block *fy_block_at(place where)
{
    fy_block *block = fy_block_recorded(where);
    if (!block || !block->is_gone || where.object)
        return block;
    if (is_reused(block, where.at))
        forget_freed(where, 1);
    return fy_block_recorded(where);
}

fy_block *fy_block_below(uintptr_t address)
{
    return fy_tree_at_or_below(&blocks.live, (fy_key){0, address});
}

bool fy_is_end_pointer(uintptr_t address, uintptr_t inside)
{
    const fy_block *ended = inside < address ? fy_block_live(fy_address(inside)) : NULL;
    return ended && ended->made.start.at + ended->made.size == address;
}

fy_block *fy_block_next(const fy_block *block)
{
    return (fy_block *)(block ? block->node.newer : blocks.live.oldest);
}

void fy_blocks_forget_freed(uintptr_t start, size_t size)
{
    if (size)
        forget_freed(fy_address(start), size);
}

void fy_blocks_forget_registered(uintptr_t start, size_t size)
{
    fy_block *block;
    while (size && (block = overlapping(&blocks.live, fy_address(start), size)) &&
           block->made.is_users_memory)
        fy_block_release(block, "free", 0);
}

void fy_blocks_unpool(void)
{
    for (fy_node *node = blocks.freed.oldest; node; node = node->newer)
        ((fy_block *)node)->went_on_queue = false;
}

void fy_blocks_abandon(void)
{
    memset(&blocks, 0, sizeof blocks);
}
