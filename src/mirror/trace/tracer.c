#include "mirror/trace/tracer.h"

#include "mirror/trace/site.h"
#include "os/parallel.h"

/* After a packet with few stale steps, as all are in a tree, so many go unsearched. */
enum { FRESH_PACKETS = 32 };

_Static_assert(FY_LEAF_CELLS <= 32, "linked_cells has a bit for each");
_Static_assert(FY_RECENT_STEPS == 1 << (64 - 56), "fy_tracer_repeats keeps eight bits");

void fy_tracer_call_helpers(fy_tracer *tracer)
{
    fy_team *team = tracer->team;
    tracer->may_ask = false;
    if (fy_parallel_start(team->options.threads, team->help, team))
        tracer->marker.writer.rights = &team->rights;
}

/* A description that runs for long names its object early, or each thread that came upon a link to
 * it meanwhile would run it again. If that would mean waiting, the next packet will do. */
static void claim_running_object(fy_tracer *tracer)
{
    const fy_body *body = &tracer->body;
    fy_marks *marks = tracer->marker.marks;
    fy_leaf *leaf = body->object % FY_WORD == 0 ? fy_find_leaf(marks, body->object) : NULL;
    if (!leaf || !body->site)
        return;
    const uint8_t tag = fy_type_tag(&marks->shapes, body->site);
    if (tag && fy_ask_to_tag(&tracer->marker.writer, &leaf->lock, tag) != FY_LATER)
        fy_set_tag(&tracer->marker.writer, &leaf->lock,
                   &leaf->tags[body->object % FY_LEAF_SPAN / FY_WORD], tag);
}

static void after_giving(fy_tracer *tracer)
{
    fy_heed_others(&tracer->marker.writer);
    if (tracer->may_ask && tracer->team->exchange.packets > 4) /* a loop over a large array */
        fy_tracer_call_helpers(tracer);
}

void fy_tracer_overflow(fy_tracer *tracer)
{
    fy_stack_spill(&tracer->stack, &tracer->team->exchange, &tracer->marker);
    after_giving(tracer);
}

void fy_tracer_give(fy_tracer *tracer, const ferry_step *steps)
{
    if (tracer->team->options.threads > 1 && !tracer->is_scouting)
        claim_running_object(tracer);
    fy_exchange_give(&tracer->team->exchange, &tracer->stack, &tracer->marker, steps,
                     FY_PACKET_STEPS);
    tracer->lines += FY_PACKET_STEPS; /* inline code counts none */
    after_giving(tracer);
}

/* In a graph most steps go stale. Their tags alone tell that, and many can be fetched at once. */
void fy_tracer_drop_stale(fy_tracer *tracer)
{
    if (tracer->watcher)
        return;
    if (tracer->fresh_packets > 0) {
        tracer->fresh_packets--;
        return;
    }
    static const uint8_t no_tag = 0;
    const fy_marks *marks = tracer->marker.marks;
    ferry_step *steps = tracer->stack.steps;
    const size_t count = tracer->stack.depth;
    const uint8_t *tags[FY_PACKET_STEPS];
    assert(count <= FY_PACKET_STEPS);
    for (size_t i = 0; i < count; i++) {
        const uintptr_t target = (uintptr_t)steps[i].target;
        const size_t word = fy_word_at(target % FY_LEAF_SPAN);
        const fy_leaf *leaf = steps[i].count == FERRY_ONE_SMALL_ && word < tracer->quick_words
                                  ? fy_find_leaf(marks, target)
                                  : NULL;
        tags[i] = leaf ? &leaf->tags[word] : &no_tag;
        __builtin_prefetch(tags[i]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t tag = __atomic_load_n(tags[i], __ATOMIC_ACQUIRE);
        steps[kept] = steps[i];
        kept +=
            (size_t)(tag == 0) | (marks->shapes.by_tag[tag].describe != steps[i].site->describe);
    }
    tracer->stack.depth = kept;
    tracer->visits += count - kept;
    tracer->fresh_packets = count - kept < count / 4 ? FRESH_PACKETS : 0;
}

static void make_room_in_queue(fy_tracer *tracer)
{
    ferry_queue *queue = &tracer->walk.objects;
    for (; queue->top - tracer->head > FY_QUEUE_STEPS / 2 ||
           queue->top - tracer->head == FY_PACKET_STEPS;
         tracer->head += FY_PACKET_STEPS)
        fy_tracer_give(tracer, tracer->head);
    const size_t waiting = (size_t)(queue->top - tracer->head);
    tracer->head = memmove(tracer->queue, tracer->head, waiting * sizeof *tracer->head);
    queue->top = tracer->head + waiting;
}

void fy_tracer_enqueue(fy_tracer *tracer, ferry_step step)
{
    if (tracer->walk.objects.top == tracer->queue + FY_QUEUE_STEPS)
        make_room_in_queue(tracer);
    *tracer->walk.objects.top++ = step;
}

/* A cell's marks are two cache misses away, which many cells can take together. */
static void mark_lone_cells(fy_tracer *tracer)
{
    const fy_lone_cell *cells = tracer->lone_cells;
    const size_t count = tracer->lone_count;
    const fy_leaf *leaves[FY_LONE_CELLS];
    for (size_t i = 0; i < count; i++)
        if ((leaves[i] = fy_find_leaf(tracer->marker.marks, cells[i].host)))
            __builtin_prefetch((const void *)&leaves[i]->planes);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *planes =
            leaves[i] ? atomic_load_explicit(&leaves[i]->planes, memory_order_relaxed) : NULL;
        if (planes)
            __builtin_prefetch(planes + fy_cell_in_planes(FERRY_LINKS_, cells[i].host), 1);
    }
    for (size_t i = 0; i < count; i++)
        fy_mark_slots(&tracer->marker, cells[i].site, FERRY_LINKS_, cells[i].host, cells[i].links);
    tracer->lone_count = 0;
}

/* Takes the links that the walk has for its leaf. One cell of them hints at scattered arrays. */
static void leave_leaf(fy_tracer *tracer)
{
    ferry_walk *walk = &tracer->walk;
    const uint32_t cells = walk->linked_cells;
    if (cells & (cells - 1)) {
        fy_mark_cells(&tracer->marker, tracer->leaf_site, FERRY_LINKS_, walk->leaf, walk->links,
                      cells);
    } else if (cells) {
        const size_t cell = fy_lowest(cells);
        tracer->lone_cells[tracer->lone_count++] =
            (fy_lone_cell){walk->links[cell], walk->leaf + cell * FY_CELL_SPAN, tracer->leaf_site};
        if (tracer->lone_count == FY_LONE_CELLS)
            mark_lone_cells(tracer);
    }
    FY_EACH_BIT (cell, 0, cells)
        walk->links[cell] = 0;
    walk->linked_cells = 0;
}

void fy_tracer_flush_links(fy_tracer *tracer)
{
    leave_leaf(tracer);
    mark_lone_cells(tracer);
}

/* What stands for a line whose link is off the grid of words, once the line itself is forgotten. */
static const ferry_site loose_link = {
    .kind = FERRY_SITE_INSIDE, .size = 1, .body = "?", .field = "a link"};

void fy_tracer_mark(fy_tracer *tracer, const ferry_site *site, size_t plane, uintptr_t word)
{
    const uint64_t bit = UINT64_C(1) << word % FY_CELL_SPAN / FY_WORD;
    if (plane == FERRY_CURSORS_ && !tracer->marker.marks->has_cursors)
        tracer->marker.marks->has_cursors = true;

    if (word % FY_WORD != 0) {
        if (!tracer->marker.marks->has_loose_types)
            tracer->marker.marks->has_loose_types = true;
        if (plane == FERRY_LINKS_)
            fy_add_note(&tracer->marker, FY_SPECIALS,
                        (fy_note){word, fy_load((const void *)word), &loose_link});
        else if (plane == FERRY_HIDDEN_)
            fy_paint_bytes(&tracer->marker, site, FY_EXCEPTED, word, FY_WORD, 1);
    } else if (plane != FERRY_LINKS_ || tracer->watcher) { /* it must see links outside objects */
        fy_mark_slots(&tracer->marker, site, plane, word, bit);
    } else {
        if (!ferry_walk_is_in_leaf_(&tracer->walk, (const void *)word))
            leave_leaf(tracer);
        tracer->walk.leaf = word - word % FY_LEAF_SPAN;
        tracer->leaf_site = site;
        ferry_walk_mark_in_leaf_(&tracer->walk, (const void *)word);
    }
}

void fy_tracer_mark_slots(fy_tracer *tracer, const ferry_site *site, uintptr_t object)
{
    for (size_t plane = 0; plane < FERRY_PLANES_; plane++)
        FY_EACH_BIT (word, 0, fy_plane_of(tracer->walk.slots, plane))
            fy_tracer_mark(tracer, site, plane, object + word * FY_WORD);
    tracer->walk.slots[0] = tracer->walk.slots[1] = 0;
}
