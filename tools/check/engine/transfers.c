/* Copies and fills: the pointers that they carry, and the memory that they keep in use. */
#include "engine.h"
#include "flights.h"
#include "mappings.h"
#include "operands.h"
#include "outside.h"
#include "slots.h"

/* Locating the other side may have let another thread in. A block that it made the engine forget is
 * left unchecked. */
static void find_again(fy_operand *it)
{
    if (!it->block)
        return;
    it->block = fy_block_recorded(it->region->start);
    if (it->block)
        it->offset = fy_block_offset(it->block, it->region->start);
    else
        it->region = NULL;
}

/* SVM may be mapped while it stands in for host memory, so only objects are judged. */
static void check_not_mapped(const fy_operand *it, queue_id queue, bool writes)
{
    if (it->block && it->region->start.object && fy_has_mappings(it->block))
        fy_check_unmapped(it->block, &(fy_access){it->call, it->role, queue, *it->region, writes});
}

/* How many bytes of the source are known to be safe to read. Reading shared memory would move it.
 */
static size_t readable_bytes(const fy_operand *from)
{
    const fy_block *block = from->block;
    uintptr_t start = from->region->start.at, end = start;
    if (block && block->made.kind == MEMORY_PINNED && !block->made.start.object)
        end = block->made.start.at + block->made.size;
    else if (fy_is_live_host(from->host))
        end = from->host.start + from->host.size;
    return end - start < from->region->width ? end - start : from->region->width;
}

/* Of a transfer in rows, the pointers in the first are followed. */
static void track_pointers(const fy_operand *to, const fy_operand *from, queue_id queue)
{
    fy_block *storage = to->block->storage;
    size_t offset = to->block->origin + to->offset;
    fy_slots_erase(storage, offset, to->extent);
    /* Behind a gate, the source may not be filled in yet. */
    if (!from->region || to->region->claimed == SIDE_HOST || fy_queue_is_held(queue))
        return;
    size_t readable = readable_bytes(from);
    if (readable)
        fy_slots_upload(storage, offset, from->region->start.at, readable, to->call);
    else if (from->block)
        fy_slots_copy(storage, offset, from->block->storage, from->block->origin + from->offset,
                      to->region->width);
}

void note_contents(const char *call, place start, uintptr_t source, size_t size)
{
    if (!fy_engine_enter())
        return;
    const region bytes = {.start = fy_address(source), .width = size};
    const fy_operand from = fy_operand_at(call, "the source", &bytes);
    fy_block *block = fy_block_live(start);
    if (block && from.region)
        fy_slots_upload(block, 0, source, readable_bytes(&from), call);
    fy_engine_leave();
}

static void hold(const fy_operand *it, const transfer *wanted, fy_work work)
{
    if (it->block)
        fy_block_use(it->block, work);
    else if (!wanted->stages_pageable)
        fy_host_use(it->host, work);
}

/* An opaque side is there too. */
static bool is_on_device(const fy_operand *it)
{
    return !it->region || (it->block && it->block->made.kind == MEMORY_DEVICE);
}

static bool has_landed_on_return(const transfer *wanted, const fy_operand *to,
                                 const fy_operand *from)
{
    return wanted->blocks && !(wanted->unless_on_device && is_on_device(to) && is_on_device(from));
}

static void check_and_record(const transfer *wanted)
{
    fy_operand to = fy_operand_at(wanted->call, "the destination", wanted->to);
    fy_operand from = fy_operand_at(wanted->call, "the source", wanted->from);
    find_again(&to);
    /* A transfer the wrong way round is wrong on both sides, but is one mistake. */
    bool is_right = fy_check_operand(&to) && fy_check_operand(&from);
    if (is_right) {
        check_not_mapped(&to, wanted->queue, true);
        check_not_mapped(&from, wanted->queue, false);
    }
    if (is_right && to.block)
        track_pointers(&to, &from, wanted->queue);

    if (has_landed_on_return(wanted, &to, &from)) {
        fy_order_expect_done(wanted->queue);
    } else if (is_right) {
        fy_work work = fy_work_enqueue(wanted->call, wanted->queue);
        hold(&to, wanted, work);
        if (!wanted->stages_source)
            hold(&from, wanted, work);
    }
}

void check_transfer(const transfer *wanted)
{
    if (!fy_engine_enter())
        return;
    check_and_record(wanted);
    fy_engine_leave();
}
