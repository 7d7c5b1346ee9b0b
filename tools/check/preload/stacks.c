/* Call stacks, each stored once. There is no lock, so a signal handler or a forked child is safe.
 *
 * Unwinding through a driver takes many microseconds, which is more than a launch does. So a stack
 * also records where its return addresses were stored. If the stack pointer is the same as it was
 * then, and those words still hold the same addresses, this is that stack again.
 */
#include "check/preload/stacks.h"

#include <stdatomic.h>
#include <string.h>
#include <unwind.h>

typedef struct stack {
    uint32_t depth;
    uint32_t slots[MOST_FRAMES]; /* in bytes above stack_here's frame */
    uintptr_t addresses[MOST_FRAMES];
} stack;

enum { BUCKETS = 2 * MOST_STACKS, RECENT_SETS = 256, RECENT_WAYS = 16 };

static stack stacks[MOST_STACKS];
static _Atomic stack_id last_id, buckets[BUCKETS];

/* Each is the low half of a frame's address, above a stack_id. */
static _Atomic uint64_t recent[RECENT_SETS][RECENT_WAYS];
static atomic_uint next_way;

static uint32_t mix(uint64_t value)
{
    return (uint32_t)(value * 0x9E3779B97F4A7C15U >> 32);
}

static stack_id store(const stack *made)
{
    if (last_id >= MOST_STACKS - 1)
        return 0;
    const stack_id id = ++last_id;
    if (id >= MOST_STACKS)
        return 0;
    stacks[id] = *made;
    return id;
}

static stack_id intern(const stack *made)
{
    uint32_t hash = 0;
    for (uint32_t i = 0; i < made->depth; i++)
        hash = mix(hash ^ made->addresses[i]);
    for (stack_id fresh = 0;; hash++) {
        stack_id id = buckets[hash % BUCKETS];
        if (!id) {
            fresh = fresh ? fresh : store(made);
            if (!fresh || atomic_compare_exchange_strong(&buckets[hash % BUCKETS], &id, fresh))
                return fresh;
        }
        if (memcmp(stacks[id].addresses, made->addresses, sizeof made->addresses) == 0)
            return id;
    }
}

typedef struct walk {
    stack found;
    uintptr_t frame;
    bool slots_are_known;
} walk;

/* On x86 a call stores its return address just below the callee's frame. Elsewhere, and in a signal
 * handler, this finds that it did not. */
static const uintptr_t *slot_of(struct _Unwind_Context *context)
{
    const uintptr_t *slot = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
    return *slot == _Unwind_GetIP(context) ? slot : NULL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    walk *so_far = data;
    int was_interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    if (!address || so_far->found.depth == MOST_FRAMES)
        return _URC_END_OF_STACK;
    const uintptr_t slot = was_interrupted ? 0 : (uintptr_t)slot_of(context);
    if (slot && slot < so_far->frame && so_far->found.depth == 0)
        return _URC_NO_REASON; /* the unwinder's own caller */
    if (slot < so_far->frame || slot - so_far->frame > UINT32_MAX)
        so_far->slots_are_known = false;
    so_far->found.slots[so_far->found.depth] = (uint32_t)(slot - so_far->frame);
    so_far->found.addresses[so_far->found.depth++] = address + (was_interrupted != 0);
    return _URC_NO_REASON;
}

static bool is_current(const stack *known, uintptr_t frame)
{
    for (uint32_t i = 0; i < known->depth; i++)
        if (*(const uintptr_t *)(frame + known->slots[i]) != known->addresses[i])
            return false;
    return true;
}

stack_id stack_here(void)
{
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    _Atomic uint64_t *set = recent[mix(frame) % RECENT_SETS];
    for (size_t way = 0; way < RECENT_WAYS; way++) {
        const uint64_t entry = set[way];
        if (entry && entry >> 32 == (uint32_t)frame && is_current(&stacks[(stack_id)entry], frame))
            return (stack_id)entry;
    }
    walk whole = {.frame = frame, .slots_are_known = true};
    _Unwind_Backtrace(add_frame, &whole);
    const stack_id id = intern(&whole.found);
    if (id && whole.slots_are_known &&
        memcmp(stacks[id].slots, whole.found.slots, sizeof whole.found.slots) == 0)
        set[next_way++ % RECENT_WAYS] = (uint64_t)frame << 32 | id;
    return id;
}

stack_id stack_of_address(uintptr_t return_address)
{
    return return_address ? intern(&(stack){.depth = 1, .addresses = {return_address}}) : 0;
}

size_t stack_frames(stack_id id, const uintptr_t **addresses)
{
    *addresses = stacks[id].addresses;
    return stacks[id].depth;
}

typedef struct search {
    uintptr_t address;
    bool is_next;
    const uintptr_t *slot;
} search;

static _Unwind_Reason_Code find_slot(struct _Unwind_Context *context, void *data)
{
    search *wanted = data;
    if (wanted->is_next) {
        wanted->slot = slot_of(context);
        return _URC_END_OF_STACK;
    }
    wanted->is_next = _Unwind_GetIP(context) == wanted->address;
    return _URC_NO_REASON;
}

const uintptr_t *return_slot_of(uintptr_t address)
{
    search wanted = {.address = address};
    _Unwind_Backtrace(find_slot, &wanted);
    return wanted.slot;
}
