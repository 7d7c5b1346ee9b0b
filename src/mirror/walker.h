/* One thread's part in a walk, shared by the three files that make one: walk.c runs the steps,
 * visit.c handles all but the commonest kind, and note.c hears from descriptions. */
#ifndef FY_WALKER_H
#define FY_WALKER_H

#include "mirror/steps.h"
#include "mirror/walk.h"

#include <setjmp.h>

enum { FY_PLANE_BUCKETS = 32, FY_KNOWN_REGIONS = 256, FY_RECENT_ARRAYS = 16 };

/* What all the threads of a walk share. */
typedef struct fy_team {
    fy_marks *marks;
    void *context;
    const fy_observer *observer;
    jmp_buf *stop;

    /* The plane that records what has been walked, for each type. */
    struct fy_seen_plane *_Atomic planes[FY_PLANE_BUCKETS];
    fy_spinlock planes_lock;
    bool main_plane_taken;
    unsigned other_planes;

    _Atomic uintptr_t host_regions[FY_KNOWN_REGIONS]; /* that the drivers have disowned */
    fy_exchange exchange;
} fy_team;

typedef struct fy_walker {
    fy_stack stack; /* first, so that a ferry_walk * leads here */
    fy_brush brush;
    fy_team *team;
    size_t objects;        /* visited so far */
    bool may_ask;          /* it walks alone, and could have helpers */
    bool has_other_layers; /* it has met steps that mark more than the main layer */

    /* The type whose plane is in the main layer, if it is compact. */
    ferry_describe *main_describe;
    size_t main_size;

    /* Links noted for one cell and not yet marked: a loop over an array meets them in order. */
    uintptr_t noted_cell;
    unsigned noted_slots;

    ferry_step recent_arrays[FY_RECENT_ARRAYS];
} fy_walker;

static inline void fy_walker_push(fy_walker *walker, ferry_step step)
{
    fy_stack_push(&walker->stack, &walker->team->exchange, step);
}

static inline void fy_walker_fail(fy_walker *walker, ferry_status status)
{
    fy_first_error_keep(&walker->team->marks->error, status);
}

/* An observer must hear of every line, so the stack always looks full to descriptions. */
static inline void fy_walker_set_limit(fy_walker *walker)
{
    ferry_walk *walk = &walker->stack.walk;
    walk->limit = walker->team->observer ? walk->top : walker->stack.steps + FY_STACK_STEPS;
}

/* A step for part of an array whose memory is already marked has the low bit of its site set. */
static inline bool fy_step_is_part(const ferry_step *step)
{
    return (uintptr_t)step->site & 1;
}

/* A compact object is whole granules, few enough to be one shifted mask. */
static inline bool fy_is_compact(uintptr_t object, size_t size)
{
    return (object | size) % FY_GRANULE == 0 && size - 1 < FERRY_INLINE_SLOTS_ * FY_GRANULE;
}

/* Marks up to 64 granules from the start of the cell at `address`. */
void fy_mark_cells(fy_walker *walker, uintptr_t address, uint64_t live, uint64_t slots);

/* Runs the description of a compact object, then marks it, its links and `seen` in one OR.
 *
 * Two threads may both find an object unseen and run it. That only repeats steps, which are dropped
 * in their turn, and it is cheaper than a second atomic to claim each object first. */
static inline void fy_run_compact(fy_walker *walker, const ferry_site *site, uintptr_t object,
                                  fy_cell *cell, fy_cell seen)
{
    ferry_walk *walk = &walker->stack.walk;
    walk->slots = 0;
    site->describe(walk, (void *)object);
    const unsigned first = fy_granule_index(object);
    const uint64_t live = (((uint64_t)1 << site->size / FY_GRANULE) - 1) << first;
    const uint64_t slots = walk->slots << first;
    fy_brush_or(&walker->brush, cell,
                fy_as_plane(live, FY_LIVE) | fy_as_plane(slots, FY_SLOT) | seen);

    const uint64_t beyond = (live | slots) >> FY_CELL_GRANULES;
    if (beyond == 0)
        return;
    if (beyond >> FY_CELL_GRANULES == 0 && fy_cell_index(object) != FY_LEAF_CELLS - 1)
        fy_brush_or(&walker->brush, cell + 1,
                    fy_as_plane(live >> FY_CELL_GRANULES, FY_LIVE) |
                        fy_as_plane(slots >> FY_CELL_GRANULES, FY_SLOT));
    else
        fy_mark_cells(walker, object + FY_CELL_SPAN, live >> FY_CELL_GRANULES,
                      slots >> FY_CELL_GRANULES);
}

/* The same for the main type, if it has not been seen. */
static inline void fy_visit_main(fy_walker *walker, const ferry_site *site, uintptr_t object,
                                 fy_cell *cell)
{
    const fy_cell seen = (fy_cell)1 << (fy_plane_shift(FY_SEEN) + fy_granule_index(object));
    if (!(fy_load(cell) & seen))
        fy_run_compact(walker, site, object, cell, seen);
}

/* Any step. `cell` is its target's in the main layer, or NULL if that had no leaf. */
void fy_visit(fy_walker *walker, const ferry_step *step, fy_cell *cell);

/* Starts loading the other layers that fy_visit will need. */
void fy_prefetch_layers(fy_walker *walker, const ferry_step *steps, size_t count);

/* The bytes that `count` elements take at `address`. Fails the walk and returns 0 if that is
 * negative or absurd. */
size_t fy_checked_size(fy_walker *walker, const ferry_site *site, uintptr_t address, int64_t count);

/* Asks the observer, if there is one, whether to go on with this line. */
bool fy_observer_allows(const fy_team *team, const fy_line *line);

/* Records a link anywhere. fy_flush_links must follow before the thread leaves the walk. */
void fy_note_link(fy_walker *walker, uintptr_t slot);
void fy_flush_links(fy_walker *walker);

#endif
