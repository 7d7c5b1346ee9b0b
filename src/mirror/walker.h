/* One thread's part in a walk, shared by the three files that make one: walk.c runs the steps,
 * visit.c handles all but the commonest kind, and note.c hears from descriptions. */
#ifndef FY_WALKER_H
#define FY_WALKER_H

#include "mirror/stamps.h"
#include "mirror/steps.h"
#include "mirror/walk.h"

#include <setjmp.h>

enum {
    FY_PLANE_BUCKETS = 32,
    FY_KNOWN_REGIONS = 256,
    FY_RECENT_ARRAYS = 16,
    FY_STAMPED_SITES = 64
};

#define FY_NO_PATTERN UINT64_MAX

/* What all the threads of a walk share. */
typedef struct fy_team {
    fy_marks *marks;
    void *context;
    const fy_observer *observer;
    jmp_buf *stop;
    int threads;

    /* The plane that records what has been walked, for each type. */
    struct fy_seen_plane *_Atomic planes[FY_PLANE_BUCKETS];
    fy_spinlock planes_lock;
    bool main_plane_taken;
    unsigned other_planes;
    size_t stamped_size;            /* 0 until a type is chosen for stamping */
    _Atomic uint64_t stamped_slots; /* those of its first object */

    _Atomic uintptr_t host_regions[FY_KNOWN_REGIONS]; /* that the drivers have disowned */
    fy_exchange exchange;
} fy_team;

typedef struct fy_walker {
    fy_stack stack; /* first, so that a ferry_walk * leads here */
    fy_brush brush;
    fy_team *team;
    size_t objects;        /* visited so far */
    size_t shared_at;      /* how many, when it last got or gave steps */
    bool may_ask;          /* it walks alone, and could have helpers */
    bool has_other_layers; /* it has met steps that mark more than the main layer */

    /* What this thread knows of the stamped type: first, some lines whose target is one such
     * object, and needs nothing but its stamp. */
    const ferry_site *stamped_sites[FY_STAMPED_SITES];
    size_t stamped_size;
    uint64_t stamped_slots;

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

static inline const ferry_site *fy_step_site(const ferry_step *step)
{
    return (const ferry_site *)((uintptr_t)step->site & ~(uintptr_t)1);
}

/* A compact object is whole granules, few enough to be one shifted mask. */
static inline bool fy_is_compact(uintptr_t object, size_t size)
{
    return (object | size) % FY_GRANULE == 0 && size - 1 < FERRY_INLINE_SLOTS_ * FY_GRANULE;
}

/* The lines of a body lie close together, so this seldom gives two of them the same place. */
static inline size_t fy_site_hash(const ferry_site *site)
{
    return (uintptr_t)site / (4 * sizeof(void *)) % FY_STAMPED_SITES;
}

static inline bool fy_is_stamped_site(const fy_walker *walker, const ferry_site *site)
{
    return walker->stamped_sites[fy_site_hash(site)] == site;
}

/* For a stamped object whose links are not known to be the usual ones. */
void fy_stamp_other(fy_walker *walker, const ferry_site *site, uintptr_t object, uint8_t *stamp);

/* Two threads may both find an object unstamped, and run it. That only repeats steps, which are
 * dropped in their turn. */
static inline void fy_visit_stamped(fy_walker *walker, const ferry_site *site, uintptr_t object,
                                    uint8_t *stamp)
{
    if (fy_is_stamped(stamp))
        return;
    __atomic_store_n(stamp, FY_STAMP_USUAL, __ATOMIC_RELAXED);
    ferry_walk *walk = &walker->stack.walk;
    walk->slots = 0;
    site->describe(walk, (void *)object);
    if (walk->slots != walker->stamped_slots)
        fy_stamp_other(walker, site, object, stamp);
}

/* Any step. `cell` is its target's in the main layer, or NULL if that is not known. */
void fy_visit(fy_walker *walker, const ferry_step *step, fy_cell *cell);

/* Starts helpers, once the walk has shown itself to be large. */
void fy_call_helpers(fy_walker *walker);

/* Starts loading the other layers that fy_visit will need. */
void fy_prefetch_layers(fy_walker *walker, const ferry_step *step);

/* The bytes that `count` elements take at `address`. Fails the walk and returns 0 if that is
 * negative or absurd. */
size_t fy_checked_size(fy_walker *walker, const ferry_site *site, uintptr_t address, int64_t count);

/* Fails the walk and returns false if the target is device memory. */
bool fy_check_on_host(fy_walker *walker, const ferry_site *site, const void *target);

/* Asks the observer, if there is one, whether to go on with this line. */
bool fy_observer_allows(const fy_team *team, const fy_line *line);

/* Records a link anywhere. fy_flush_links must follow before the thread leaves the walk. */
void fy_note_link(fy_walker *walker, uintptr_t slot);
void fy_flush_links(fy_walker *walker);

#endif
