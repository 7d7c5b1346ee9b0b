#include "mirror/trace/visit.h"

#include "mirror/trace/site.h"

/* An array of described objects is cut up until its parts are this small, and where another slice
 * has been before, smaller still. */
#define ELEMENTS_AT_ONCE (4 * FY_KIB)
#define ELEMENTS_AGAIN ((size_t)256)

static void mark_memory(fy_tracer *tracer, const ferry_site *site, uintptr_t begin, size_t size)
{
    fy_marker *marker = &tracer->marker;
    const fy_paint paint = tracer->paint;
    if (size < FY_LARGE_SIZE)
        fy_paint_bytes(marker, site, paint, begin, size, fy_alignment_to_keep(site, begin, size));
    else if (fy_region_for(marker, site, begin))
        fy_add_note(marker, FY_LARGE + paint, (fy_note){begin, size, site});
}

/* ---- Objects --------------------------------------------------------------------------------- */

static void spill_shape(fy_tracer *tracer, const fy_leaf *leaf, size_t words, size_t inside)
{
    fy_leaf *next = fy_leaf_for(&tracer->marker, tracer->body.site, leaf->host + FY_LEAF_SPAN);
    if (!next)
        return;
    const uint64_t both = (UINT32_MAX >> inside) * (1 + (UINT64_C(1) << FERRY_INLINE_WORDS_));
    fy_or_shared(&next->spilled_words, fy_low_bits(words - inside));
    for (size_t i = 0; i < FERRY_PLANES_ / 2; i++)
        fy_or_shared(&next->spilled_slots[i], tracer->walk.slots[i] >> inside & both);
}

/* Whether the tag now has this value. Another thread may have come first with the same. */
static bool settle_tag(fy_tracer *tracer, fy_leaf *leaf, uint8_t *tag, uint8_t value)
{
    return value && (fy_set_tag(&tracer->marker.writer, &leaf->lock, tag, value) ||
                     __atomic_load_n(tag, __ATOMIC_RELAXED) == value);
}

void fy_finish_object(fy_tracer *tracer, fy_leaf *leaf, uint8_t *tag)
{
    tracer->body.grown &= ~(size_t)FY_HAD_BLOCK;
    if (tracer->block != tracer->team->block)
        fy_tracer_set_block(tracer, tracer->team->block);
    const fy_body body = tracer->body;
    const ferry_site *site = body.site;
    fy_shapes *shapes = &tracer->marker.marks->shapes;
    const bool has_words = tracer->paint == FY_TWO_WAY && fy_is_small(site, body.object);
    const size_t words = has_words ? fy_body_size(&body) / FY_WORD : 0;
    const size_t inside = (leaf->host + FY_LEAF_SPAN - body.object) / FY_WORD;
    const fy_shape shape = {site->describe,
                            has_words ? body.grown : FY_NO_WORDS,
                            {tracer->walk.slots[0], tracer->walk.slots[1]}};

    if (tag && (has_words || inside >= FERRY_INLINE_WORDS_) &&
        settle_tag(tracer, leaf, tag, fy_shape_tag(shapes, shape, site))) {
        if (words > inside)
            spill_shape(tracer, leaf, words, inside);
    } else {
        tracer->detours++;
        const size_t align = fy_min(site->align, body.object & (0 - body.object));
        if (align > FY_WORD)
            fy_add_note(&tracer->marker, FY_ALIGNED, (fy_note){body.object, align, site});
        fy_tracer_mark_slots(tracer, site, body.object);
        if (has_words)
            fy_mark_words(&tracer->marker, site, body.object, words);
        if (tag && !settle_tag(tracer, leaf, tag, fy_type_tag(shapes, site)))
            fy_claim(&tracer->marker, leaf, site->describe, body.object, 0);
    }
    if (!has_words && body.grown)
        mark_memory(tracer, site, body.object, body.grown);
}

void fy_finish_small(fy_tracer *tracer, fy_leaf *leaf, uint8_t *tag)
{
    const fy_body *body = &tracer->body;
    const uint64_t *slots = tracer->walk.slots;
    const uint8_t own =
        fy_quick_tag(&tracer->marker.marks->shapes,
                     &(fy_shape){body->site->describe, body->grown, {slots[0], slots[1]}});
    const uint16_t last_word = (uint16_t)(FY_LEAF_WORDS - fy_body_size(body) / FY_WORD);
    if (own && tag <= leaf->tags + last_word &&
        fy_set_tag(&tracer->marker.writer, &leaf->lock, tag, own))
        *fy_recent_shape_for(tracer) = (fy_recent_shape){
            body->site, {slots[0], slots[1]}, (uint32_t)body->grown, last_word, own};
    else
        fy_finish_object(tracer, leaf, tag);
}

static bool has_tag_of(const fy_tracer *tracer, const fy_leaf *leaf, const ferry_site *site,
                       uintptr_t object)
{
    const uint8_t tag =
        __atomic_load_n(&leaf->tags[object % FY_LEAF_SPAN / FY_WORD], __ATOMIC_ACQUIRE);
    return object % FY_WORD == 0 &&
           tracer->marker.marks->shapes.by_tag[tag].describe == site->describe;
}

/* Runs the description unless it has run here before. It marks the memory only of a small object.
 */
static void visit_object(fy_tracer *tracer, fy_leaf *leaf, const ferry_site *site, uintptr_t object)
{
    if (has_tag_of(tracer, leaf, site, object))
        return;
    fy_marks *marks = tracer->marker.marks;
    uint8_t *tag = &leaf->tags[object % FY_LEAF_SPAN / FY_WORD];
    const bool taken = object % FY_WORD != 0 || __atomic_load_n(tag, __ATOMIC_RELAXED);
    if ((taken || marks->shapes.count == FY_TAGS) &&
        !fy_claim(&tracer->marker, leaf, site->describe, object, 0))
        return;
    if (site->align < 4 && site->size >= FY_WORD && !marks->has_loose_types)
        marks->has_loose_types = true;
    tracer->lines = 0;
    tracer->detours++;
    fy_run_body(tracer, site, object);
    fy_finish_object(tracer, leaf, taken ? NULL : tag);
    fy_end_body(tracer);
}

/* ---- Arrays of objects ----------------------------------------------------------------------- */

static void run_elements(fy_tracer *tracer, const ferry_site *site, uintptr_t first, size_t count)
{
    const fy_shapes *shapes = &tracer->marker.marks->shapes;
    const size_t quick_words =
        fy_is_small(site, first) && site->align >= 4 ? tracer->quick_words : 0;
    const uintptr_t end = first + count * site->size;
    tracer->visits += count;
    for (uintptr_t object = first; object < end;) {
        fy_leaf *leaf = fy_leaf_for(&tracer->marker, site, object);
        if (!leaf)
            return;
        for (const uintptr_t stop = fy_min(end, leaf->host + FY_LEAF_SPAN); object < stop;
             object += site->size) {
            const size_t word = object % FY_LEAF_SPAN / FY_WORD;
            if (word >= quick_words || !fy_visit_small(tracer, shapes, leaf, word, site, object))
                visit_object(tracer, leaf, site, object);
        }
    }
}

static void set_watched(fy_tracer *tracer, bool is_watched)
{
    tracer->is_watched = is_watched;
    fy_tracer_set_block(tracer, tracer->team->block);
}

static void run_or_watch_elements(fy_tracer *tracer, const ferry_site *site, uintptr_t first,
                                  size_t count)
{
    const fy_watcher *watcher = tracer->watcher;
    const bool is_doubted =
        watcher && watcher->doubts && watcher->doubts(watcher->context, first, count * site->size);
    if (is_doubted)
        set_watched(tracer, true);
    run_elements(tracer, site, first, count);
    if (is_doubted)
        set_watched(tracer, false);
}

static bool may_have_been_visited(const fy_tracer *tracer, uintptr_t object)
{
    const fy_leaf *leaf = fy_find_leaf(tracer->marker.marks, object);
    return leaf &&
           (object % FY_WORD != 0 ? leaf->visited != NULL
                                  : __atomic_load_n(&leaf->tags[object % FY_LEAF_SPAN / FY_WORD],
                                                    __ATOMIC_RELAXED) != 0);
}

static bool is_worth_halving(const fy_tracer *tracer, const ferry_site *site, uintptr_t first,
                             size_t count)
{
    const size_t size = count * site->size;
    return count > 1 &&
           (size > ELEMENTS_AT_ONCE ||
            (size > ELEMENTS_AGAIN && (may_have_been_visited(tracer, first) ||
                                       may_have_been_visited(tracer, first + size - site->size))));
}

/* Halves the elements at the roundest address among them, and leaves one half for any thread, as a
 * step with a negative count. Any two slices of an array thus fall into the same aligned blocks,
 * and each block is claimed once, so a million overlapping slices cost a few steps each. */
static void visit_elements(fy_tracer *tracer, const ferry_site *site, uintptr_t first, size_t count)
{
    const size_t size = site->size;
    while (is_worth_halving(tracer, site, first, count)) {
        const uintptr_t last = first + (count - 1) * size;
        const size_t level = fy_highest(first ^ last);
        const uintptr_t half = (uintptr_t)1 << level;
        if (first % half < size && last % half + size >= half) {
            fy_leaf *leaf = fy_leaf_for(&tracer->marker, site, first);
            if (!leaf || !fy_claim(&tracer->marker, leaf, site->describe, first, level + 1))
                return;
        }
        const size_t below = fy_units(last - last % half - first, size);
        fy_tracer_push(tracer, (ferry_step){(const void *)(first + below * size),
                                            -(int64_t)(count - below), site});
        count = below;
    }
    run_or_watch_elements(tracer, site, first, count);
}

/* ---- Steps ----------------------------------------------------------------------------------- */

void fy_visit_any(fy_tracer *tracer, ferry_step step)
{
    const ferry_site *site = step.site;
    const uintptr_t target = (uintptr_t)step.target;
    if (step.count < 0) {
        visit_elements(tracer, site, target, (size_t)-step.count);
        return;
    }
    step.count += step.count == FERRY_ONE_SMALL_;
    const size_t size = fy_tracer_check_size(tracer, site, target, step.count);
    if (size == SIZE_MAX || size == 0)
        return;
    const bool single = step.count == 1 && site->kind != FERRY_SITE_MANY;
    if (!single || !site->describe || tracer->paint != FY_TWO_WAY || !fy_is_small(site, target))
        mark_memory(tracer, site, target, size);
    if (site->describe && !fy_tracer_has_failed(tracer))
        visit_elements(tracer, site, target, (size_t)step.count);
}
