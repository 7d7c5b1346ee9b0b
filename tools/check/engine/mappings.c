#include "mappings.h"

#include "describe.h"
#include "engine.h"
#include "slots.h"

enum { MAX_MAPPINGS = 256 };

/* Kept in the block's storage, by host address. Several maps may return the same one. */
typedef struct mapping {
    fy_node node;
    const char *call;
    stack_id made_at;
    size_t offset, size, count;
    bool for_writing;
} mapping;

static void add_mapping(fy_block *storage, uintptr_t host, const mapping *made)
{
    mapping *kept = fy_tree_obtain(&storage->mappings, (fy_key){0, host}, sizeof *kept);
    if (!kept->count++) {
        fy_node node = kept->node;
        *kept = *made;
        kept->node = node;
    }
    /* There is no telling which of them an unmap ends, so keep what is true of all. */
    kept->for_writing &= made->for_writing;
    if (made->size < kept->size)
        kept->size = made->size;

    if (storage->mappings.count > MAX_MAPPINGS) {
        fy_tree_delete(&storage->mappings, storage->mappings.oldest);
        storage->lost_mappings = true;
    }
}

void note_mapped(const char *call, place start, size_t size, uintptr_t host, bool for_writing)
{
    stack_id here = stack_here();
    if (!fy_engine_enter())
        return;
    fy_blocks_forget_freed(host, size);
    fy_block *block = fy_block_live(start);
    if (block) {
        size_t offset = block->origin + fy_block_offset(block, start);
        mapping made = {.call = call,
                        .made_at = here,
                        .offset = offset,
                        .size = size,
                        .count = 1,
                        .for_writing = for_writing};
        add_mapping(block->storage, host, &made);
        if (for_writing)
            fy_slots_erase(block->storage, offset, size);
    }
    fy_engine_leave();
}

static void end_mapping(const char *call, const fy_block *block, uintptr_t host)
{
    fy_block *storage = block->storage;
    mapping *ended = fy_tree_find(&storage->mappings, (fy_key){0, host});
    if (!ended) {
        if (block->made.start.object && !storage->lost_mappings)
            fy_conclude(report_begin(true, "invalid-unmap", stack_here(),
                                     "%s is given %#zx, where this object is not mapped", call,
                                     (size_t)host),
                        block, "pass the pointer that the map returned, once");
        return;
    }
    if (ended->for_writing && fy_is_usable(block))
        fy_slots_upload(storage, ended->offset, host, ended->size, call);
    if (!--ended->count)
        fy_tree_delete(&storage->mappings, &ended->node);
}

void check_unmap(const char *call, place start, uintptr_t host)
{
    if (!fy_engine_enter())
        return;
    const fy_block *block = fy_block_at(start);
    if (block && fy_check_alive(block, call, "its argument"))
        end_mapping(call, block, host);
    fy_engine_leave();
}

void fy_check_unmapped(const fy_block *block, size_t offset, size_t size, bool writes,
                       const char *call, const char *role)
{
    size_t start = block->origin + offset;
    for (const fy_node *node = block->storage->mappings.oldest; node; node = node->newer) {
        const mapping *open = (const mapping *)node;
        bool overlaps = open->offset < start + size && start < open->offset + open->size;
        if (!overlaps || !(writes || open->for_writing))
            continue;
        report *finding =
            report_begin(true, "used-while-mapped", stack_here(), "%s: %s is still mapped for %s",
                         call, role, open->for_writing ? "writing" : "reading");
        if (open->made_at)
            report_note(finding, open->made_at, "mapped by %s", open->call);
        fy_conclude(finding, block, "unmap it before the device uses it");
        return;
    }
}
