/* When a block is freed, and when the last pointer to it is lost. */
#include "source/lint/flow/interpreter.h"

enum { MOST_HOLDERS = 64, MOST_CHECKED = 256 };

/* A cell that has held a pointer to the block. */
typedef struct holder {
    struct holder *next;
    const cell *place;
} holder;

entry life_of(const flow *f, const block *target)
{
    const entry *found = entry_in(&f->now, target->id);
    return found ? *found : (entry){.references = -1, .maps = -1};
}

const site *freed_at(const event *seen, const block *target)
{
    const entry now = life_of(seen->flow, target);
    const bool may_be_graphs =
        !target->allocation || matches_pattern(target->allocation->name, "*Async");
    if (may_be_graphs && now.freed_when < seen->flow->latest_replay)
        return NULL;
    return now.is == LIFE_FREED ||
                   (now.is == LIFE_FREED_ON_A_PATH && now.path == seen->flow->now.path)
               ? now.freed
               : NULL;
}

bool is_unmapped(const event *seen, const block *target)
{
    return life_of(seen->flow, target).maps == 0;
}

void release(flow *f, event seen)
{
    if (seen.pointer.is != VALUE_POINTER)
        return;
    block *target = seen.pointer.block;
    entry after = life_of(f, target);
    if (after.is == LIFE_FAILED)
        return;
    seen.is = EVENT_RELEASE;
    tell(f, seen);
    f->now.latest_free = tick(f);
    if (seen.frees == MEMORY_BUFFER && (target->is_exposed || after.references < 0)) {
        after.is = LIFE_UNKNOWN; /* something else may have retained it */
    } else if (seen.frees == MEMORY_BUFFER && after.references > 1) {
        after.references--;
    } else if (!number_is(seen.pointer.amount, 0) || target->is_reported) {
        expose(f, seen.pointer);
    } else {
        site *freed = ARENA_NEW(&f->memory, site);
        *freed = seen.at;
        after.is = LIFE_FREED;
        after.freed = freed;
        after.freed_when = f->now.latest_free;
    }
    set_entry(f, target->id, after);
}

void add_holder(flow *f, block *target, const cell *place)
{
    if (target->is_exposed || (target->holders && target->holders->place == place))
        return;
    holder *added = ARENA_NEW(&f->memory, holder);
    *added = (holder){target->holders, place};
    target->holders = added;
    if (++target->holder_count == MOST_HOLDERS)
        expose(f, (value){.is = VALUE_POINTER, .block = target});
}

/* Whether only local variables with later ids have ever pointed to it, some of them the function's
 * own. What stays within a helper is found when the helper is analysed. */
static bool is_private(const flow *f, const block *target, unsigned first_id)
{
    if (!target->allocation || target->is_exposed || f->now.may_leak ||
        life_of(f, target).is != LIFE_LIVE)
        return false;
    bool is_own = false;
    for (const holder *each = target->holders; each; each = each->next) {
        const block *variable = each->place->within;
        if (variable->kind != MEMORY_STACK || variable->is_exposed || variable->id <= first_id)
            return false;
        is_own |= variable->origin.frame->depth == 0;
    }
    return is_own;
}

static bool is_held(const flow *f, const block *target)
{
    for (const holder *each = target->holders; each; each = each->next) {
        const value held = held_in(&f->now, each->place);
        if (!each->place->within->origin.frame->has_returned && held.is == VALUE_POINTER &&
            held.block == target)
            return true;
    }
    return false;
}

static void tell_loss(flow *f, block *target, CXCursor at, bool is_return)
{
    tell(f, (event){.is = EVENT_LOSS,
                    .at = here(f, at),
                    .expression = call_argument(target->allocation, 'o'),
                    .pointer = {.is = VALUE_POINTER, .block = target},
                    .is_return = is_return});
}

void check_overwritten(flow *f, value old, CXCursor by)
{
    if (old.is == VALUE_POINTER && is_private(f, old.block, 0) && !is_held(f, old.block))
        tell_loss(f, old.block, by, false);
}

/* Only the latest blocks that could still be reported are checked, so many returns stay cheap. */
void check_leaving(flow *f, CXCursor at, unsigned first_id, value returned)
{
    if (f->frame->caller)
        return;
    size_t seen = 0;
    for (block **link = &f->allocations; *link && seen < MOST_CHECKED; seen++) {
        block *each = *link;
        if ((returned.is != VALUE_POINTER || each != returned.block) &&
            is_private(f, each, first_id))
            tell_loss(f, each, at, first_id == 0);
        if (each->is_exposed || each->is_reported)
            *link = each->next_allocation;
        else
            link = &each->next_allocation;
    }
}
