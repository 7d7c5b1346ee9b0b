/* The life of a block: allocated, retained, and freed once, whole, by the right call, when idle. */
#include "describe.h"
#include "engine.h"
#include "flights.h"
#include "outside.h"
#include "suspicions.h"

void note_allocation(const allocation *made)
{
    if (!made->start.object && !made->start.at)
        return;
    stack_id here = stack_here();
    if (!fy_engine_enter())
        return;
    fy_check_size(made->call, made->size); /* a driver may accept any, and allocate only later */
    fy_block_add(made, here);
    fy_engine_leave();
}

void check_retain(const char *call, uintptr_t object)
{
    if (!object || !fy_engine_enter())
        return;
    fy_block *block = fy_block_at((place){object, 0});
    if (block && block->is_gone) {
        fy_check_alive(block, call, "its argument");
    } else if (block) {
        block->references++;
        block->freed_by = NULL;
        block->freed_at = 0;
    }
    fy_engine_leave();
}

void check_use(const char *call, place start)
{
    if (!fy_engine_enter())
        return;
    const fy_block *block = fy_block_at(start);
    if (block && block->is_gone)
        fy_check_alive(block, call, "its argument");
    fy_engine_leave();
}

/* The program meant to free it, so its staying alive is not a second mistake. */
static void report_wrong_free(const char *call, fy_block *block, stack_id here)
{
    block->made.never_leaks = true;
    report *finding = report_begin(AS_ERROR, "wrong-free", here, "%s is given %s from %s", call,
                                   fy_block_noun(block), block->made.call);
    fy_describe_block(finding, block);
    if (block->made.family)
        report_note(finding, 0, "free it with %s", block->made.family->freed_by);
    report_end(finding);
}

static void check_unrecorded_free(const char *call, uintptr_t address, stack_id here)
{
    if (fy_driver_knows(address))
        return;
    host_block host = host_block_at(address);
    bool is_heap = host.kind == HOST_HEAP;
    report *finding =
        report_begin(AS_ERROR, is_heap ? "wrong-free" : "invalid-free", here,
                     "%s is given %#zx, which is %s", call, (size_t)address,
                     host.kind == HOST_UNKNOWN ? "in no allocation" : fy_host_noun(host.kind));
    fy_describe_host(finding, host);
    fy_conclude(finding, NULL,
                is_heap ? "memory from malloc or new goes back by free or delete"
                        : "pass the pointer that the allocation returned");
}

static bool check_right_free(const char *call, fy_block *block, place start, const family *by,
                             stack_id here)
{
    size_t offset = start.object ? 0 : fy_block_offset(block, start);
    if (offset) {
        fy_conclude(report_begin(AS_ERROR, "invalid-free", here,
                                 "%s is given a pointer %zu bytes into a block of %zu", call,
                                 offset, block->made.size),
                    block, "free only the pointer that the allocation returned");
    } else if (!block->references) {
        fy_conclude(report_begin(AS_ERROR, "double-free", here,
                                 "%s is given %s that %s already freed", call, fy_block_noun(block),
                                 block->freed_by),
                    block,
                    start.object ? "retain it once for each further owner"
                                 : "give it one owner, and free it once");
    } else if (block->made.family != by) {
        report_wrong_free(call, block, here);
    } else {
        return true;
    }
    return false;
}

static void check_idle(const char *call, const fy_block *block, free_order order, queue_id queue,
                       stack_id here)
{
    if (order == FREE_AFTER_ALL)
        return;
    bool on_queue = order == FREE_ON_QUEUE;
    const fy_work *use =
        on_queue ? fy_uses_unordered(&block->uses, queue) : fy_uses_unfinished(&block->uses);
    if (use)
        fy_conclude(report_begin(AS_ERROR, "freed-while-in-flight", here,
                                 "%s frees %s that %s%s may still be using", call,
                                 fy_block_noun(block), use->call,
                                 on_queue ? " on another stream or queue" : ""),
                    block,
                    on_queue ? "free it where it was last used, or wait for an event from there"
                             : "wait for that work before freeing it");
}

static void check_vacant(const char *call, const fy_block *block, stack_id here)
{
    const fy_block *tenant = fy_store_tenant(block->made.start.at);
    if (!tenant)
        return;
    report *finding =
        report_begin(AS_ERROR, "invalid-free", here, "%s frees memory that %s still lives in", call,
                     fy_block_noun(tenant));
    fy_conclude(finding, tenant, "release the object first");
}

static void end_life(const char *call, fy_block *block, free_order order, queue_id queue,
                     stack_id here)
{
    if (order == FREE_ON_QUEUE && fy_queue_is_held(queue)) {
        note_unchecked(UNCHECKED_ORDER); /* it may be used until the gate opens */
        fy_block_forget(block);
        return;
    }
    check_idle(call, block, order, queue, here);
    if (order == FREE_AT_ONCE)
        check_vacant(call, block, here);
    block->went_on_queue = order == FREE_ON_QUEUE;
    fy_block_release(block, call, here);
}

bool check_free(const char *call, place start, const family *by, free_order order, queue_id queue)
{
    if (!start.object && !start.at)
        return false;
    stack_id here = stack_here();
    if (!fy_engine_enter())
        return false;
    fy_block *block = fy_block_at(start);
    if (!block && !start.object)
        check_unrecorded_free(call, start.at, here);
    const bool is_right = block && check_right_free(call, block, start, by, here);
    if (is_right && --block->references == 0)
        end_life(call, block, order, queue, here);
    fy_engine_leave();
    return is_right;
}

void note_free_refused(uintptr_t start)
{
    if (!fy_engine_enter())
        return;
    const fy_block *block = fy_block_recorded(fy_address(start));
    if (block && block->is_gone) {
        const allocation made = block->made; /* adding it frees the old record */
        fy_block_add(&made, block->made_at);
    }
    fy_engine_leave();
}

void note_forgotten(uintptr_t start, const family *of)
{
    if (!fy_engine_enter())
        return;
    fy_block *block = fy_block_live(fy_address(start));
    if (block && block->made.start.at == start && block->made.family == of)
        fy_block_forget(block);
    fy_engine_leave();
}

void note_pool_destroyed(void)
{
    if (!fy_engine_enter())
        return;
    fy_blocks_unpool();
    fy_engine_leave();
}

void note_context_destroyed(const char *call, context_id context)
{
    stack_id here = stack_here();
    if (!fy_engine_enter())
        return;
    /* A release takes only the block and its parents, which are older, so `next` stays live. */
    for (fy_block *block = fy_block_next(NULL), *next; block; block = next) {
        next = fy_block_next(block);
        if (block->made.context == context && block->references)
            fy_block_release(block, call, here);
    }
    fy_suspicions_reset();
    fy_engine_leave();
}

bool engine_foreign_free(const char *call, uintptr_t address)
{
    if (!fy_engine_enter())
        return false;
    fy_block *block = fy_block_live(fy_address(address));
    bool is_drivers = block && !block->made.is_users_memory;
    if (is_drivers)
        report_wrong_free(call, block, stack_here());
    fy_engine_leave();
    return is_drivers;
}
