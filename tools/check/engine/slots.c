#include "slots.h"

#include <assert.h>
#include <string.h>

/* An upload is read from its start, and from a few samples if it is large, for only as long as
 * pointers turn up. So an array of numbers costs the same whatever its size. */
enum {
    WORD = sizeof(uintptr_t),
    PATIENCE = 2048,       /* bytes read past the start, or past a pointer */
    SAMPLE = 256,          /* bytes read at each sample */
    SAMPLE_STEP = 1 << 18, /* the least distance between samples */
    MAX_SAMPLES = 16,
    MAX_LOOKUPS = 512, /* in one upload */
    MISS_COST = 8,     /* in lookups, for a number that only looked like an address */
    MAX_SLOTS = 1024,  /* in one block */
    MAX_SEARCHED = 4096
};

/* Keyed by offset. With ODDS_NONE it is a link, in its target's list. */
typedef struct fy_slot {
    fy_node node;
    fy_suspect held;
    fy_odds odds_if_orphaned;
    LIST_ENTRY(fy_slot) to_same_target;
} fy_slot;

static struct {
    size_t counts[2][ODDS_SURE + 1]; /* of slots: by whether they are SORT_FREED, and their odds */
    uint64_t changes, searches;
} slots;

static bool is_freed(const fy_slot *slot)
{
    return slot->held.sort == SORT_FREED;
}

static void count_slot(const fy_slot *slot, int step)
{
    slots.counts[is_freed(slot)][slot->held.odds] += (size_t)step;
    slots.changes++;
}

/* The host can patch pinned and shared memory unseen. */
static fy_odds odds_within(const fy_block *block, fy_odds odds)
{
    return odds > ODDS_FAINT && block->made.kind != MEMORY_DEVICE ? ODDS_FAINT : odds;
}

static void add_slot(fy_block *block, size_t offset, fy_suspect held, fy_odds odds_if_orphaned)
{
    fy_tree *tree = &block->contents.slots;
    fy_block *target = held.odds == ODDS_NONE ? fy_block_live(fy_address(held.value)) : NULL;
    if (tree->count >= MAX_SLOTS || fy_tree_find(tree, (fy_key){0, offset}))
        return;
    assert(target || held.odds != ODDS_NONE);
    fy_slot *slot = fy_tree_obtain(tree, (fy_key){0, offset}, sizeof *slot);
    slot->held = held;
    slot->held.offset = offset;
    slot->held.odds = odds_within(block, held.odds);
    slot->odds_if_orphaned = odds_within(block, odds_if_orphaned);
    count_slot(slot, 1);
    if (target)
        LIST_INSERT_HEAD(&target->contents.linked_from, slot, to_same_target);
    if (target || is_freed(slot)) {
        block->contents.kernel = NULL;
        block->contents.had_other_kernels = false;
    }
}

void fy_slots_orphan(fy_block *block)
{
    for (fy_slot *slot; (slot = LIST_FIRST(&block->contents.linked_from));) {
        LIST_REMOVE(slot, to_same_target);
        count_slot(slot, -1);
        slot->held.sort = SORT_FREED;
        slot->held.odds = slot->odds_if_orphaned;
        count_slot(slot, 1);
    }
}

static fy_slot *slot_within(const fy_block *block, size_t start, size_t end)
{
    fy_slot *slot = fy_tree_at_or_above(&block->contents.slots, (fy_key){0, start});
    return slot && slot->held.offset < end ? slot : NULL;
}

void fy_slots_erase(fy_block *block, size_t offset, size_t size)
{
    for (fy_slot *slot; (slot = slot_within(block, offset - offset % WORD, offset + size));) {
        count_slot(slot, -1);
        if (slot->held.odds == ODDS_NONE)
            LIST_REMOVE(slot, to_same_target);
        fy_tree_delete(&block->contents.slots, &slot->node);
    }
}

void fy_slots_copy(fy_block *to, size_t to_offset, const fy_block *from, size_t from_offset,
                   size_t size)
{
    fy_slots_erase(to, to_offset, size);
    if (to == from || (to_offset - from_offset) % WORD || to->made.kind != MEMORY_DEVICE)
        return;
    size_t end = from_offset + size;
    for (const fy_slot *slot = slot_within(from, from_offset, end);
         slot && slot->held.offset + WORD <= end;
         slot = slot_within(from, slot->held.offset + 1, end))
        add_slot(to, slot->held.offset - from_offset + to_offset, slot->held,
                 slot->odds_if_orphaned);
}

typedef struct scan {
    fy_block *block;
    const char *call, *source;
    size_t offset, size;
    uintptr_t host_low, host_high;
    int lookups_left;
    const fy_block *last_linked;
    stack_id stack;
} scan;

static void take(scan *upload, size_t at, fy_suspect held, fy_odds odds_if_orphaned)
{
    if (!upload->stack)
        upload->stack = stack_here();
    held.uploaded_by = upload->call;
    held.uploaded_at = upload->stack;
    add_slot(upload->block, upload->offset + at, held, odds_if_orphaned);
}

/* An array of numbers has many faint ones. The first word of an object may be its vtable pointer.
 */
static bool is_worth_keeping(const fy_suspect *suspect)
{
    if (suspect->odds != ODDS_FAINT || suspect->value > UINT32_MAX)
        return suspect->odds != ODDS_NONE;
    return suspect->value == suspect->target.start ||
           (suspect->offset == 0 && suspect->target.kind == HOST_STATIC);
}

static void take_link(scan *upload, size_t at, uintptr_t word, const fy_block *target)
{
    const fy_block *last = upload->last_linked;
    if (target == upload->block || target == last)
        return;
    const bool may_be_end = last && fy_is_end_pointer(word, last->made.start.at);
    take(upload, at, (fy_suspect){.value = word}, may_be_end ? ODDS_FAINT : ODDS_LIKELY);
    upload->last_linked = target;
}

/* Whether the word is a pointer. */
static bool take_word(scan *upload, size_t at, uintptr_t word)
{
    const fy_block *target = fy_block_live(fy_address(word));
    if (target) {
        take_link(upload, at, word, target);
    } else {
        const fy_suspect suspect = fy_suspect_in(upload->source, upload->size, at);
        if (!is_worth_keeping(&suspect)) {
            upload->lookups_left -= MISS_COST;
            return false;
        }
        take(upload, at, suspect, ODDS_NONE);
    }
    upload->lookups_left--;
    return true;
}

/* Reads the words that will be aligned on the device. Returns where it stopped. */
static size_t scan_from(scan *upload, size_t at, size_t length)
{
    size_t stop = at + length;
    at += -(upload->offset + at) % WORD;
    for (; at < stop && at + WORD <= upload->size && upload->lookups_left > 0; at += WORD) {
        uintptr_t word;
        memcpy(&word, upload->source + at, WORD);
        bool may_point =
            (word >= upload->host_low && word < upload->host_high) || fy_blocks_may_hold(word);
        if (may_point && take_word(upload, at, word))
            stop = at + PATIENCE;
    }
    return at;
}

void fy_slots_upload(fy_block *block, size_t offset, uintptr_t source, size_t size,
                     const char *call)
{
    fy_slots_erase(block, offset, size);
    scan upload = {.block = block,
                   .call = call,
                   .source = (const char *)source,
                   .offset = offset,
                   .size = size,
                   .lookups_left = MAX_LOOKUPS};
    host_bounds(&upload.host_low, &upload.host_high);
    size_t step = size / MAX_SAMPLES > SAMPLE_STEP ? size / MAX_SAMPLES : SAMPLE_STEP;
    size_t reached = scan_from(&upload, 0, PATIENCE);
    for (size_t at = step; at < size; at += step)
        if (at >= reached)
            reached = scan_from(&upload, at, SAMPLE);
}

/* Whether some block has a likelier suspect than `best`, which may be NULL. */
static bool can_better(const fy_slot *best, bool among_freed)
{
    for (fy_odds odds = ODDS_SURE; odds > (best ? best->held.odds : ODDS_NONE); odds--)
        if (slots.counts[among_freed][odds])
            return true;
    return false;
}

static bool can_better_either(const fy_slot *const found[2])
{
    return can_better(found[false], false) || can_better(found[true], true);
}

/* Breadth first, so that the nearest is found, through a list threaded through the blocks. */
static void search(fy_block *first)
{
    const fy_slot **found = first->contents.found;
    size_t searched = 0;
    fy_block *last = first;
    found[false] = found[true] = NULL;
    first->contents.visited_by = ++slots.searches;
    first->contents.next_to_visit = NULL;
    for (fy_block *at = first; at && searched < MAX_SEARCHED && can_better_either(found);
         at = at->contents.next_to_visit) {
        searched += at->contents.slots.count;
        for (const fy_node *node = at->contents.slots.oldest; node; node = node->newer) {
            const fy_slot *slot = (const fy_slot *)node, **best = &found[is_freed(slot)];
            /* A suspect's address may have been pinned, or given out again. */
            fy_block *target = fy_block_live(fy_address(slot->held.value));
            if (!target && (!*best || slot->held.odds > (*best)->held.odds))
                *best = slot;
            if (target && target->contents.visited_by != slots.searches) {
                target->contents.visited_by = slots.searches;
                target->contents.next_to_visit = NULL;
                last->contents.next_to_visit = target;
                last = target;
            }
        }
    }
}

void fy_slots_search(fy_block *block, fy_reach *reach)
{
    fy_contents *contents = &block->contents;
    if (!contents->slots.count)
        return;
    if (contents->searched_at != slots.changes) {
        search(block);
        contents->searched_at = slots.changes;
    }
    for (size_t i = 0; i < 2; i++)
        if (contents->found[i])
            fy_reach_add(reach, &contents->found[i]->held);
}

void fy_slots_abandon(void)
{
    memset(&slots, 0, sizeof slots);
}
