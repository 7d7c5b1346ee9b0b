/* Visiting one step: an object of any type, an array, a string or a FERRY_INSIDE. */
#include "mirror/site.h"
#include "mirror/walker.h"
#include "os/pages.h"

/* An array of described objects is cut up until its parts are this small, and where another slice
 * has been before, smaller still. */
#define ELEMENTS_AT_ONCE (16 * FY_KIB)
#define ELEMENTS_AGAIN ((size_t)256)

/* Shorter arrays are marked again in less time than remembering them takes. */
enum { WORTH_REMEMBERING = 8 };

/* ---- What has been walked -------------------------------------------------------------------- */

/* In place of a plane. */
enum { STAMPED = FY_LIVE };

/* One address may be reached as several types, so each has a plane of its own. `variant` tells
 * apart the objects that start within one granule, and the sizes of block in visit_elements. The
 * size is part of the type since linkers merge identical functions. */
typedef struct fy_seen_plane {
    struct fy_seen_plane *next;
    ferry_describe *describe;
    size_t size;
    unsigned variant;
    unsigned plane;
} fy_seen_plane;

static const fy_seen_plane *find_plane(const fy_seen_plane *known, const ferry_site *site,
                                       unsigned variant)
{
    while (known && (known->describe != site->describe || known->size != site->size ||
                     known->variant != variant))
        known = known->next;
    return known;
}

static const fy_seen_plane *add_plane(fy_walker *walker, fy_seen_plane *_Atomic *bucket,
                                      const ferry_site *site, unsigned variant)
{
    fy_team *team = walker->team;
    unsigned plane = FY_SEEN;
    if (!team->stamped_size && site->describe && variant == 0 && fy_is_compact(0, site->size)) {
        team->stamped_size = site->size;
        plane = STAMPED;
    } else if (!team->main_plane_taken && site->describe && variant == 0) {
        team->main_plane_taken = true;
    } else {
        plane = 4 * FY_LAYER_SEEN + team->other_planes++;
    }
    if (plane >= 4 * FY_LAYERS) {
        fy_walker_fail(walker, fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                                          "is past the limit of %d kinds of object in one mirror",
                                          4 * (FY_LAYERS - FY_LAYER_SEEN)));
        return NULL;
    }
    fy_seen_plane *added = fy_cursor_take(&walker->brush.temporary, sizeof *added);
    if (!added) {
        fy_walker_fail(walker, FERRY_ERROR_HOST_MEMORY);
        return NULL;
    }
    *added = (fy_seen_plane){*bucket, site->describe, site->size, variant, plane};
    atomic_store_explicit(bucket, added, memory_order_release);
    return added;
}

static unsigned seen_plane(fy_walker *walker, const ferry_site *site, uintptr_t object,
                           unsigned level)
{
    fy_team *team = walker->team;
    const unsigned variant = (unsigned)(level * FY_GRANULE + object % FY_GRANULE);
    fy_seen_plane *_Atomic *bucket =
        &team->planes[((uintptr_t)site->describe / 16 + variant + level) % FY_PLANE_BUCKETS];
    const fy_seen_plane *known =
        find_plane(atomic_load_explicit(bucket, memory_order_acquire), site, variant);
    if (known)
        return known->plane;
    fy_spin_lock(&team->planes_lock);
    if (!(known = find_plane(*bucket, site, variant)))
        known = add_plane(walker, bucket, site, variant);
    fy_spin_unlock(&team->planes_lock);
    return known ? known->plane : FY_SEEN; /* the walk has failed, so any will do */
}

static bool first_to_see(fy_walker *walker, const ferry_site *site, uintptr_t object,
                         unsigned level)
{
    return fy_brush_claim(&walker->brush, object, seen_plane(walker, site, object, level));
}

static bool has_stamp(const fy_walker *walker, uintptr_t object)
{
    const uint8_t *stamp = fy_find_stamp(fy_directory_table(&walker->team->marks->leaves), object);
    return stamp && object % FY_GRANULE == 0 && fy_is_stamped(stamp);
}

static bool was_seen(fy_walker *walker, const ferry_site *site, uintptr_t object)
{
    const unsigned plane = seen_plane(walker, site, object, 0);
    if (plane == STAMPED)
        return has_stamp(walker, object);
    const fy_cell *leaf = fy_marks_leaf(walker->team->marks, object, plane / 4);
    return leaf && fy_plane_has(fy_load(&leaf[fy_cell_index(object)]), plane, object);
}

/* ---- Memory ---------------------------------------------------------------------------------- */

/* Kernels read arrays in vectors, counting on malloc's alignment, and bytes may be of any type. So
 * these keep more than their element asks for, as far as they have it on the host. */
static inline size_t alignment_to_keep(const ferry_site *site, uintptr_t address, size_t size)
{
    size_t align = site->align;
    const size_t fits = (size_t)1 << fy_highest_one(size);
    if (site->kind == FERRY_SITE_BYTES || site->kind == FERRY_SITE_INCLUDE_BYTES)
        align = fy_min(fits, FY_LARGE_ALIGN);
    else if (site->kind == FERRY_SITE_ARRAY)
        align = fy_max(align, fy_min(fits, 16));
    return fy_min(align, (size_t)1 << fy_lowest_one(address));
}

static void mark_span(fy_walker *walker, fy_span span)
{
    fy_brush_append(&walker->brush, FY_SPANS, &span, sizeof span);
}

static void mark_memory(fy_walker *walker, const ferry_site *site, uintptr_t begin, size_t size,
                        bool is_array)
{
    const size_t align = alignment_to_keep(site, begin, size);
    walker->has_other_layers |= is_array && site->field;
    if (size >= FY_LARGE_SIZE) {
        mark_span(walker, (fy_span){begin, begin + size, align});
        return;
    }
    fy_brush_paint(&walker->brush, begin, begin + size);
    fy_brush_align(&walker->brush, begin, align);
    if (is_array)
        fy_brush_end(&walker->brush, begin + size);
}

/* ---- Described objects ----------------------------------------------------------------------- */

/* Runs the description of any object, and marks its links but not its memory. */
static void run_body(fy_walker *walker, const ferry_site *site, uintptr_t object)
{
    ferry_walk *walk = &walker->stack.walk;
    walk->slots = 0;
    fy_walker_set_limit(walker);
    site->describe(walk, (void *)object);
    for (uint64_t slots = walk->slots; slots; slots &= slots - 1)
        fy_note_link(walker, object + fy_lowest_one(slots) * FY_GRANULE);
}

/* Marks a compact object, the links that its description has just named, and `seen`. */
static void mark_compact(fy_walker *walker, size_t size, uintptr_t object, fy_cell *cell,
                         fy_cell seen)
{
    const unsigned first = fy_granule_index(object);
    const uint64_t live = fy_ones(first, size / FY_GRANULE);
    const uint64_t slots = walker->stack.walk.slots << first;
    fy_brush_or(&walker->brush, cell,
                fy_as_plane(live, FY_LIVE) | fy_as_plane(slots, FY_SLOT) | seen);
    if ((live | slots) >> FY_CELL_GRANULES)
        fy_brush_cells(&walker->brush, object + FY_CELL_SPAN, live >> FY_CELL_GRANULES,
                       slots >> FY_CELL_GRANULES);
}

/* Any thread that runs the object ends by storing the same stamp, so the last store is right. */
void fy_stamp_other(fy_walker *walker, const ferry_site *site, uintptr_t object, uint8_t *stamp)
{
    const uint64_t slots = walker->stack.walk.slots;
    if (walker->stamped_slots == FY_NO_PATTERN &&
        atomic_compare_exchange_strong(&walker->team->stamped_slots, &walker->stamped_slots, slots))
        walker->stamped_slots = slots;
    if (slots == walker->stamped_slots)
        return;
    __atomic_store_n(stamp, FY_STAMP_OTHER, __ATOMIC_RELAXED);
    mark_compact(walker, site->size, object, fy_brush_cell(&walker->brush, object, FY_LAYER_MAIN),
                 0);
}

static void visit_compact(fy_walker *walker, const ferry_site *site, uintptr_t object,
                          fy_cell *cell, unsigned plane)
{
    fy_walker_set_limit(walker);
    if (plane == STAMPED) {
        fy_visit_stamped(walker, site, object, fy_brush_stamp(&walker->brush, object));
        return;
    }
    if (!cell)
        cell = fy_brush_cell(&walker->brush, object, FY_LAYER_MAIN);
    /* In the main layer, one OR claims and marks; a race then only runs the object twice. */
    const fy_cell seen =
        plane == FY_SEEN ? fy_as_plane(1U << fy_granule_index(object), FY_SEEN) : 0;
    walker->has_other_layers |= !seen;
    if (seen ? fy_load(cell) & seen : !fy_brush_claim(&walker->brush, object, plane))
        return;
    walker->stack.walk.slots = 0;
    site->describe(&walker->stack.walk, (void *)object);
    mark_compact(walker, site->size, object, cell, seen);
}

/* Whether an object's memory is marked must not depend on who came first, or the image would vary.
 * A compact object is marked by whoever runs it, and any other by every visit like this one. */
static void visit_object(fy_walker *walker, const ferry_site *site, uintptr_t object, fy_cell *cell)
{
    if (fy_is_compact(object, site->size)) {
        const unsigned plane = seen_plane(walker, site, object, 0);
        if (site->align > FY_GRANULE) {
            fy_brush_align(&walker->brush, object, alignment_to_keep(site, object, site->size));
        } else if (plane == STAMPED && site->kind == FERRY_SITE_ONE && !walker->team->observer) {
            walker->stamped_sites[fy_site_hash(site)] = site;
            walker->stamped_size = site->size;
        }
        visit_compact(walker, site, object, cell, plane);
    } else {
        mark_memory(walker, site, object, site->size, false);
        if (first_to_see(walker, site, object, 0))
            run_body(walker, site, object);
    }
}

static void run_elements(fy_walker *walker, const ferry_site *site, uintptr_t first, size_t count)
{
    const size_t size = site->size;
    const uintptr_t end = first + count * size;
    walker->objects += count;
    if (fy_is_compact(first, size)) {
        const unsigned plane = seen_plane(walker, site, first, 0);
        for (uintptr_t object = first; object < end; object += size)
            visit_compact(walker, site, object, NULL, plane);
    } else {
        for (uintptr_t object = first; object < end; object += size)
            if (first_to_see(walker, site, object, 0))
                run_body(walker, site, object);
    }
}

static bool is_worth_halving(fy_walker *walker, const ferry_site *site, uintptr_t first,
                             size_t count)
{
    const size_t size = count * site->size;
    return count > 1 &&
           (size > ELEMENTS_AT_ONCE ||
            (size > ELEMENTS_AGAIN &&
             (was_seen(walker, site, first) || was_seen(walker, site, first + size - site->size))));
}

/* Halves the elements at the roundest address among them, and leaves one half for any thread. Any
 * two slices of an array thus fall into the same aligned blocks, and each block is claimed once, so
 * a million overlapping slices cost a few steps each. */
static void visit_elements(fy_walker *walker, const ferry_site *site, uintptr_t first, size_t count)
{
    const size_t size = site->size;
    while (is_worth_halving(walker, site, first, count)) {
        const uintptr_t last = first + (count - 1) * size;
        const unsigned level = fy_highest_one(first ^ last);
        const uintptr_t half = (uintptr_t)1 << level;
        const uintptr_t middle = last - last % half;
        const bool whole_block = first % half < size && last % half + size >= half;
        if (whole_block && !first_to_see(walker, site, first, level))
            return;
        const size_t below = (middle - first + size - 1) / size;
        fy_walker_push(walker,
                       (ferry_step){(const void *)(first + below * size), (int64_t)(count - below),
                                    (const ferry_site *)((uintptr_t)site | 1)});
        count = below;
    }
    run_elements(walker, site, first, count);
}

/* ---- Plain data ------------------------------------------------------------------------------ */

/* A long string is read in aligned stretches, each by whoever claims it, so that many pointers into
 * one text do not each read to its end. The spans touch, and are joined later. */
static void visit_string(fy_walker *walker, const ferry_site *site, uintptr_t begin)
{
    size_t length = strnlen((const char *)begin, FY_LARGE_SIZE);
    if (length < FY_LARGE_SIZE - 1) {
        walker->has_other_layers = true;
        fy_brush_paint(&walker->brush, begin, begin + length + 1);
        fy_brush_end(&walker->brush, begin + length + 1);
        return;
    }
    uintptr_t end = begin + FY_LARGE_SIZE - (length < FY_LARGE_SIZE ? 0 : begin % FY_LARGE_SIZE);
    while (length == FY_LARGE_SIZE && first_to_see(walker, site, end, 0)) {
        length = strnlen((const char *)end, FY_LARGE_SIZE);
        end += fy_min(length + 1, FY_LARGE_SIZE);
    }
    mark_span(walker, (fy_span){begin, end, 1});
}

static void visit_inside(fy_walker *walker, const ferry_step *step, const fy_cell *cell)
{
    const fy_inside inside = {(uintptr_t)step->target, step->site};
    if (!(cell && fy_plane_has(fy_load(cell), FY_LIVE, inside.target)) &&
        !has_stamp(walker, inside.target))
        fy_brush_append(&walker->brush, FY_INSIDES, &inside, sizeof inside);
}

/* ---- Steps ----------------------------------------------------------------------------------- */

/* Marking is right however often it is repeated. This only makes a much-shared array cheap. */
static bool just_visited(fy_walker *walker, const ferry_step *step)
{
    const uint64_t hash = (uintptr_t)step->target * FY_GOLDEN;
    ferry_step *recent = &walker->recent_arrays[(hash >> 48) % FY_RECENT_ARRAYS];
    if (recent->target == step->target && recent->count == step->count &&
        recent->site == step->site)
        return true;
    *recent = *step;
    return false;
}

static void visit_followed(fy_walker *walker, const ferry_step *step, fy_cell *cell, size_t size)
{
    const ferry_site *site = step->site;
    const uintptr_t target = (uintptr_t)step->target;
    const bool single =
        site->kind == FERRY_SITE_ONE || (site->kind == FERRY_SITE_INCLUDE && step->count == 1);
    if (!site->field && step->count == 1) {
        /* A root's type is often met just once, and should not be the stamped one. */
        mark_memory(walker, site, target, size, !single);
        run_body(walker, site, target);
    } else if (single && size < FY_LARGE_SIZE) {
        visit_object(walker, site, target, cell);
    } else if (site->kind == FERRY_SITE_STRING) {
        visit_string(walker, site, target);
    } else {
        mark_memory(walker, site, target, size, true);
        if (site->describe)
            visit_elements(walker, site, target, (size_t)step->count);
    }
}

void fy_visit(fy_walker *walker, const ferry_step *step, fy_cell *cell)
{
    const ferry_site *site = step->site;
    const uintptr_t target = (uintptr_t)step->target;
    if (fy_step_is_part(step)) {
        visit_elements(walker, fy_step_site(step), target, (size_t)step->count);
        return;
    }
    if (site->kind == FERRY_SITE_INSIDE) {
        visit_inside(walker, step, cell);
        return;
    }
    if (site->kind == FERRY_SITE_STRING && cell) {
        visit_string(walker, site, target);
        return;
    }
    if (step->count >= WORTH_REMEMBERING && just_visited(walker, step))
        return;
    const size_t size = fy_checked_size(walker, site, target, step->count);
    if (size == 0)
        fy_brush_append(&walker->brush, FY_EMPTIES, &target, sizeof target);
    else if (cell || fy_check_on_host(walker, site, step->target)) /* a leaf means host memory */
        visit_followed(walker, step, cell, size);
}

void fy_prefetch_layers(fy_walker *walker, const ferry_step *step)
{
    const ferry_site *site = step->site;
    const uintptr_t target = (uintptr_t)step->target;
    if (fy_step_is_part(step) || site->kind == FERRY_SITE_INSIDE || !site->field)
        return;
    unsigned layer = FY_LAYER_PLACING;
    size_t word = fy_cell_index(target);
    if (site->kind == FERRY_SITE_STRING) {
        layer = FY_LAYER_RAGGED;
        word = target % FY_LEAF_SPAN / 64;
    } else if (site->describe) {
        layer = seen_plane(walker, site, target, 0) / 4;
    }
    const fy_cell *leaf =
        layer == FY_LAYER_MAIN ? NULL : fy_marks_leaf(walker->team->marks, target, layer);
    if (leaf)
        __builtin_prefetch(leaf + word, 1);
}
