/* A mapping lasts from when its map runs to when its unmap has run, which is not the order in which
 * they and the commands between them are enqueued. */
#include "mappings.h"

#include "describe.h"
#include "engine.h"
#include "slots.h"

enum { MAX_MAPPINGS = 256 };

/* A command that was enqueued behind a gate. The program may yet unmap before it opens that. */
typedef struct held_use {
    const char *call;
    stack_id at;
    fy_gates gates;
} held_use;

/* Kept in the block's storage, by host address. Several maps may return the same one. */
typedef struct fy_mapping {
    fy_node node;
    const char *call;
    stack_id made_at;
    size_t offset, size, count;
    bool for_writing;
    fy_gates gates; /* that the map is behind */
    held_use held;
    fy_work unmap; /* once it has left the tree */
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
    if (made->gates > kept->gates)
        kept->gates = made->gates;

    if (storage->mappings.count > MAX_MAPPINGS) {
        fy_tree_delete(&storage->mappings, storage->mappings.oldest);
        storage->lost_mappings = true;
    }
}

void note_mapped(const char *call, place start, size_t size, uintptr_t host, bool for_writing,
                 queue_id queue)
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
                        .for_writing = for_writing,
                        .gates = fy_gates_before(queue)};
        add_mapping(block->storage, host, &made);
        if (for_writing)
            fy_slots_erase(block->storage, offset, size);
    }
    fy_engine_leave();
}

static void conclude(report *finding, const fy_block *block, const mapping *open, const char *cure)
{
    if (open->made_at)
        report_note(finding, open->made_at, "mapped by %s", open->call);
    fy_conclude(finding, block, cure);
}

static const char *purpose_of(const mapping *open)
{
    return open->for_writing ? "writing" : "reading";
}

static void judge_held_use(const fy_block *block, mapping *open)
{
    const held_use held = open->held;
    if (!held.call || fy_gates_may_be_closed(held.gates))
        return;
    open->held.call = NULL;
    conclude(report_begin(AS_ERROR, "used-while-mapped", held.at,
                          "%s was let run while memory that it uses was still mapped for %s",
                          held.call, purpose_of(open)),
             block, open, "unmap it before completing the user event that the command waits for");
}

static void keep_last_ended(fy_block *storage, mapping *ended)
{
    if (storage->last_ended)
        own_free(storage->last_ended);
    storage->last_ended = ended;
}

void fy_mappings_clear(fy_block *block)
{
    for (fy_node *node = block->mappings.oldest; node; node = node->newer)
        judge_held_use(block, (mapping *)node);
    fy_tree_clear(&block->mappings);
    keep_last_ended(block, NULL);
}

static void end_mapping(const char *call, const fy_block *block, uintptr_t host, queue_id queue)
{
    fy_block *storage = block->storage;
    mapping *ended = fy_tree_find(&storage->mappings, (fy_key){0, host});
    if (!ended) {
        if (block->made.start.object && !storage->lost_mappings)
            fy_conclude(report_begin(AS_ERROR, "invalid-unmap", stack_here(),
                                     "%s is given %#zx, where this object is not mapped", call,
                                     (size_t)host),
                        block, "pass the pointer that the map returned, once");
        return;
    }
    judge_held_use(block, ended);
    if (ended->for_writing && fy_is_usable(block) && !fy_queue_is_held(queue))
        fy_slots_upload(storage, ended->offset, host, ended->size, call);
    if (--ended->count)
        return;
    fy_tree_remove(&storage->mappings, &ended->node);
    ended->unmap = fy_work_enqueue(call, queue);
    keep_last_ended(storage, ended);
}

void check_unmap(const char *call, place start, uintptr_t host, queue_id queue)
{
    if (!fy_engine_enter())
        return;
    const fy_block *block = fy_block_at(start);
    if (block && fy_check_alive(block, call, "its argument"))
        end_mapping(call, block, host, queue);
    fy_engine_leave();
}

/* ---- Uses ------------------------------------------------------------------------------------ */

/* Of `count` runs of `length` bytes, `pitch` apart from `first`: the start of the earliest that
 * ends after `from`, or SIZE_MAX. */
static size_t first_run_past(size_t from, size_t first, size_t length, size_t pitch, size_t count)
{
    if (first + length > from)
        return first;
    const size_t index = pitch ? (from - first - length) / pitch + 1 : count;
    return index < count ? first + index * pitch : SIZE_MAX;
}

/* The gaps between rows may be mapped. */
static bool touches(const mapping *open, size_t origin, const region *part)
{
    const size_t rows = part->height ? part->height : 1;
    const size_t slice_length = (rows - 1) * part->row_pitch + part->width;
    const size_t slice = first_run_past(open->offset, origin + part->start.at, slice_length,
                                        part->slice_pitch, part->depth);
    return slice != SIZE_MAX && first_run_past(open->offset, slice, part->width, part->row_pitch,
                                               rows) < open->offset + open->size;
}

static bool conflicts(const mapping *open, const fy_block *block, const fy_access *use)
{
    return (use->writes || open->for_writing) && touches(open, block->origin, &use->part);
}

/* False if there was a finding. */
static bool check_open(mapping *open, const fy_block *block, const fy_access *use)
{
    const fy_gates gates = fy_gates_before(use->queue);
    judge_held_use(block, open);
    if (fy_gates_may_be_closed(open->gates)) {
        note_unchecked(UNCHECKED_MAPPING);
    } else if (fy_gates_may_be_closed(gates)) {
        open->held = (held_use){use->call, stack_here(), gates};
    } else {
        conclude(report_begin(AS_ERROR, "used-while-mapped", stack_here(),
                              "%s: %s is still mapped for %s", use->call, use->role,
                              purpose_of(open)),
                 block, open, "unmap it before the device uses it");
        return false;
    }
    return true;
}

static void check_ended(const mapping *ended, const fy_block *block, const fy_access *use)
{
    if (fy_work_precedes(ended->unmap, use->queue)) {
        keep_last_ended(block->storage, NULL);
        return;
    }
    if (!conflicts(ended, block, use))
        return;
    if (fy_queue_is_held(use->queue) || fy_gates_may_be_closed(ended->gates))
        note_unchecked(UNCHECKED_MAPPING);
    else
        conclude(report_begin(AS_ERROR, "used-while-mapped", stack_here(),
                              "%s: %s may still be mapped for %s, as nothing waits for %s",
                              use->call, use->role, purpose_of(ended), ended->unmap.call),
                 block, ended, "put the unmap's event in this command's wait list");
}

void fy_check_unmapped(const fy_block *block, const fy_access *use)
{
    for (fy_node *node = block->storage->mappings.oldest; node; node = node->newer)
        if (conflicts((mapping *)node, block, use) && !check_open((mapping *)node, block, use))
            return;
    if (block->storage->last_ended)
        check_ended(block->storage->last_ended, block, use);
}

bool fy_is_mapped_whole(const fy_block *block)
{
    const mapping *first = fy_tree_at_or_above(&block->mappings, (fy_key){0, 0});
    if (!first)
        first = block->last_ended;
    return first && first->size >= block->made.size;
}
