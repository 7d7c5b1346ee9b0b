#include "source/lint/flow/interpreter.h"

#include <assert.h>
#include <string.h>

/* The entry with id 1 is at the root, and the low bits of any other lead to it. */
typedef struct node {
    const entry *item;
    const struct node *below[2];
} node;

static const node no_node;

const entry *entry_in(const state *from, unsigned id)
{
    assert(id > 0);
    const node *at = from->entries;
    for (; at && id > 1; id /= 2)
        at = at->below[id % 2];
    return at ? at->item : NULL;
}

static const entry *keep(flow *f, entry made)
{
    entry *kept = ARENA_NEW(&f->memory, entry);
    *kept = made;
    return kept;
}

void set_entry(flow *f, unsigned id, entry made)
{
    made.epoch = f->now.epoch;
    for (const node **link = &f->now.entries;; id /= 2) {
        node *copy = ARENA_NEW(&f->memory, node);
        *copy = *link ? **link : no_node;
        *link = copy;
        if (id == 1) {
            copy->item = keep(f, made);
            return;
        }
        link = &copy->below[id % 2];
    }
}

static value held_by(const state *from, const entry *item)
{
    const bool is_stale = item && item->place->within->is_exposed && item->epoch < from->epoch;
    return item && !is_stale ? item->held : unknown;
}

value held_in(const state *from, const cell *place)
{
    return held_by(from, entry_in(from, place->id));
}

typedef struct joining {
    flow *flow;
    const state *sides[2];
    state result;
    bool has_lost; /* something that the first side knew */
} joining;

static const block *example_of(value given)
{
    return given.is == VALUE_POINTER ? given.block : given.like;
}

memory kind_of(value given)
{
    return example_of(given) ? example_of(given)->kind : MEMORY_UNKNOWN;
}

value either(flow *f, const cell *place, value one, value other)
{
    if (one.is == other.is && one.is != VALUE_UNKNOWN && one.block == other.block) {
        one.marks |= other.marks;
        if (number_equals(one.amount, other.amount))
            return one;
    }
    if (!place->within->holds_weakly) {
        expose(f, one);
        expose(f, other);
    }
    return (value){.like = kind_of(one) && kind_of(one) == kind_of(other) ? example_of(one) : NULL,
                   .marks = (one.marks | other.marks) & ~(unsigned)MARK_OVERFLOW,
                   .upload = one.upload};
}

static const entry *join_cells(joining *j, const entry *const items[2])
{
    const int known = items[0] ? 0 : 1;
    const cell *place = items[known]->place;
    value held[] = {held_by(j->sides[0], items[0]), held_by(j->sides[1], items[1])};
    if (!items[!known] && place->within->is_whole && !is_global(place->within) &&
        !entry_in(j->sides[!known], place->within->id))
        return items[known]; /* the block does not exist on the other path */
    if (!items[!known] && place->within->is_blank && !place->within->is_exposed)
        held[!known] = (value){.like = example_of(held[known]), .upload = held[known].upload};
    const value joined = either(j->flow, place, held[0], held[1]);
    j->has_lost |= joined.is != held[0].is || kind_of(joined) != kind_of(held[0]);
    return keep(j->flow, (entry){.place = place, .epoch = j->result.epoch, .held = joined});
}

/* Unknown code after the free may be a function that does not return. */
static bool is_freed_on(const state *side, const entry *item)
{
    return (item->is == LIFE_FREED && item->epoch == side->epoch) ||
           (item->is == LIFE_FREED_ON_A_PATH && item->path == side->path);
}

static const entry *join_lives(joining *j, const entry *const items[2])
{
    if (!items[0] || !items[1])
        return items[0] ? items[0] : items[1];
    if (items[0]->is == LIFE_FAILED || items[1]->is == LIFE_FAILED)
        return items[items[0]->is == LIFE_FAILED];
    entry joined = *items[0];
    joined.epoch = j->result.epoch;
    if (items[0]->references != items[1]->references)
        joined.references = -1;
    if (items[0]->maps != items[1]->maps)
        joined.maps = -1;
    if (items[0]->is != items[1]->is || joined.is == LIFE_FREED_ON_A_PATH) {
        const int side = is_freed_on(j->sides[0], items[0]) ? 0 : 1;
        joined.is = is_freed_on(j->sides[side], items[side]) ? LIFE_FREED_ON_A_PATH : LIFE_UNKNOWN;
        joined.freed = items[side]->freed;
        joined.freed_when = items[side]->freed_when;
        joined.path = j->result.path;
    }
    j->has_lost |= items[0]->is == LIFE_LIVE && joined.is != LIFE_LIVE;
    return keep(j->flow, joined);
}

static const node *join_nodes(joining *j, const node *one, const node *other)
{
    if (one == other)
        return one;
    j->flow->steps++;
    one = one ? one : &no_node;
    other = other ? other : &no_node;
    node *joined = ARENA_NEW(&j->flow->memory, node);
    const entry *const items[] = {one->item, other->item};
    if (items[0] == items[1])
        joined->item = items[0];
    else if ((items[0] ? items[0] : items[1])->place)
        joined->item = join_cells(j, items);
    else
        joined->item = join_lives(j, items);
    for (int i = 0; i < 2; i++)
        joined->below[i] = join_nodes(j, one->below[i], other->below[i]);
    return joined;
}

static transfer *shared_transfers(transfer *one, transfer *other)
{
    while (one && other && one != other)
        if (one->count > other->count)
            one = one->earlier;
        else
            other = other->earlier;
    return one == other ? one : NULL;
}

/* A path that handles a failure would only blur what is known of the others, unless it frees. */
static bool gives_way(const state *one, const state *other)
{
    return !one->is_reached || (other->is_reached && one->failed_after > other->failed_after &&
                                one->latest_free < one->failed_after);
}

static unsigned larger(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static state join(flow *f, state one, state other, unsigned path, bool *has_lost)
{
    if (gives_way(&other, &one))
        return one;
    if (gives_way(&one, &other))
        return other;
    joining j = {.flow = f, .sides = {&one, &other}};
    j.result = (state){.in_flight = shared_transfers(one.in_flight, other.in_flight),
                       .epoch = larger(one.epoch, other.epoch),
                       .path = path,
                       .unchecked = one.unchecked ? one.unchecked : other.unchecked,
                       .latest_free = larger(one.latest_free, other.latest_free),
                       .failed_after = one.failed_after < other.failed_after ? one.failed_after
                                                                             : other.failed_after,
                       .is_reached = true,
                       .may_have_failed = one.may_have_failed || other.may_have_failed ||
                                          one.failed_after != other.failed_after,
                       .may_leak = one.may_leak && other.may_leak};
    f->now = one; /* for what gets exposed */
    j.result.entries = join_nodes(&j, one.entries, other.entries);
    *has_lost = j.has_lost;
    return j.result;
}

void go_to(flow *f, meeting *point)
{
    if (!f->now.is_reached)
        return;
    if (point->count == point->room) {
        state *states = arena_take(&f->memory, (2 * point->room + 2) * sizeof *states);
        if (point->count)
            memcpy(states, point->states, point->count * sizeof *states);
        *point = (meeting){states, point->count, 2 * point->room + 2};
    }
    point->states[point->count++] = f->now;
    f->now.is_reached = false;
}

fork_point fork_here(const flow *f)
{
    return (fork_point){f->now.path, f->departures};
}

/* In pairs, since a running total of n arms that each change something would cost n squared. */
void meet(flow *f, meeting *point, fork_point since)
{
    go_to(f, point);
    if (!point->count)
        return;
    const bool is_complete = since.departures == f->departures;
    const unsigned path = is_complete ? since.path : tick(f);
    bool has_lost = false;
    for (size_t step = 1; step < point->count; step *= 2)
        for (size_t i = 0; i + step < point->count; i += 2 * step)
            point->states[i] = join(f, point->states[i], point->states[i + step], path, &has_lost);
    f->now = point->states[0];
    if (is_complete)
        f->now.path = path;
    point->count = 0;
}

bool widen(flow *f, state other)
{
    bool has_lost = false;
    f->now = join(f, other, f->now, tick(f), &has_lost);
    f->now.path = tick(f);
    return has_lost;
}
