/* The lines of a description that its inline code leaves to the library. */
#include "mirror/trace/plain.h"
#include "mirror/trace/site.h"
#include "mirror/trace/visit.h"

static bool is_under_own_block(const fy_tracer *tracer)
{
    return tracer->block != tracer->team->block;
}

/* ---- Blocks ---------------------------------------------------------------------------------- */

int ferry_walk_enter_(ferry_walk *walk, const ferry_site *site)
{
    fy_tracer *tracer = (fy_tracer *)walk;
    const ferry_site_kind outer = tracer->block;
    if (outer == FY_NO_BLOCK || outer == site->kind ||
        (outer == FERRY_SITE_INPUT && site->kind == FERRY_SITE_CONSTANT)) {
        fy_tracer_set_block(tracer, site->kind);
        tracer->body.grown |= FY_HAD_BLOCK;
        return (int)outer;
    }
    const char *names[] = {"constant", "input", "result"};
    fy_tracer_fail(tracer, fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                                      "contradicts the %s block that leads to this object, and "
                                      "covers all that it reaches; move the link out of that block",
                                      names[outer - FERRY_SITE_CONSTANT]));
    return -1;
}

int ferry_walk_leave_(ferry_walk *walk, int entered)
{
    fy_tracer_set_block((fy_tracer *)walk, (ferry_site_kind)entered);
    return -1;
}

void ferry_walk_fail_(ferry_walk *walk, const ferry_site *site, const char *cause)
{
    fy_tracer_fail((fy_tracer *)walk, fy_fail_at(site, FERRY_ERROR_DESCRIPTION, "%s", cause));
}

/* Puts part of an object under the running block. A constant member goes up with its object. */
static void mark_member(fy_tracer *tracer, const ferry_site *site, uintptr_t member, size_t size)
{
    if (!is_under_own_block(tracer) || tracer->team->block != FY_NO_BLOCK || size == 0)
        return;
    const bool is_result = tracer->block == FERRY_SITE_RESULT;
    fy_paint_bytes(&tracer->marker, site, FY_EXCEPTED, member, size, 1);
    fy_paint_bytes(&tracer->marker, site, is_result ? FY_RESULT : FY_INPUT, member, size, 1);
    if (is_result)
        fy_add_note(&tracer->marker, FY_RESULTS, (fy_note){member, size, site});
}

/* The link to a result stays two-way, so that a pull notices if the host has changed it. */
static void mark_slot_member(fy_tracer *tracer, const ferry_site *site, uintptr_t slot, size_t size)
{
    if (tracer->block != FERRY_SITE_RESULT)
        mark_member(tracer, site, slot, size);
}

static void follow_result(fy_tracer *tracer, const fy_line *line, size_t size)
{
    const ferry_site *site = line->site;
    fy_marker *marker = &tracer->marker;
    if (site->describe || site->kind == FERRY_SITE_STRING) {
        ferry_walk_fail_(&tracer->walk, site, "is a result, which holds plain data only");
        return;
    }
    const fy_note note = {line->target, size, site};
    fy_add_note(marker, FY_RESULTS, note);
    if (size < FY_LARGE_SIZE)
        fy_paint_bytes(marker, site, FY_RESULT, note.address, size,
                       fy_alignment_to_keep(site, note.address, size));
    else if (fy_region_for(marker, site, note.address))
        fy_add_note(marker, FY_LARGE + FY_RESULT, note);
}

/* ---- What lines lead to ---------------------------------------------------------------------- */

static void enqueue(fy_tracer *tracer, const fy_line *line)
{
    const ferry_site *site = line->site;
    const ferry_step step = {(const void *)line->target, ferry_walk_count_(site, line->count),
                             site};
    assert(!fy_site_is_followed(site) || !site->describe == (site->kind > FERRY_SITE_MANY));
    if (site->describe)
        fy_tracer_enqueue(tracer, step);
    else
        *tracer->walk.plain.top++ = step; /* run_line has made room */
}

static void follow(fy_tracer *tracer, const fy_line *line, size_t size)
{
    if (!is_under_own_block(tracer))
        enqueue(tracer, line);
    else if (tracer->block == FERRY_SITE_RESULT)
        follow_result(tracer, line, size);
    else
        fy_add_note(&tracer->marker, tracer->block == FERRY_SITE_INPUT ? FY_INPUTS : FY_CONSTANTS,
                    (fy_note){line->target, (uintptr_t)line->count, line->site});
}

/* Runs the description of part of the running object, as part of that object's. */
static void run_included(fy_tracer *tracer, const ferry_site *site, uintptr_t part)
{
    const fy_body *body = &tracer->body;
    if (part == body->object && site->describe == body->site->describe)
        return;
    for (size_t i = 0; i < tracer->depth; i++)
        if (tracer->included[i].object == part &&
            tracer->included[i].site->describe == site->describe)
            return;

    ferry_walk *walk = &tracer->walk;
    const uint64_t outer[] = {walk->slots[0], walk->slots[1]};
    const ferry_site_kind block = tracer->block;
    walk->slots[0] = walk->slots[1] = 0;
    tracer->included[tracer->depth++] = (fy_body){part, site, 0};
    site->describe(walk, (void *)part);
    tracer->depth--;
    if (tracer->block != block)
        fy_tracer_set_block(tracer, block);

    const size_t offset = part - body->object;
    const bool fits =
        offset % FY_WORD == 0 && offset + site->size <= fy_min(fy_body_size(body), FY_SMALL_SIZE);
    if (!fits)
        fy_tracer_mark_slots(tracer, site, part);
    for (size_t i = 0; i < FERRY_PLANES_ / 2; i++)
        walk->slots[i] = outer[i] | (fits ? walk->slots[i] << offset / FY_WORD : 0);
}

/* A derived type takes over the running object. Each is larger than the last, so none recurs. */
FY_INLINE bool include_derived(fy_tracer *tracer, const ferry_site *site, uintptr_t part)
{
    fy_body *body = &tracer->body;
    if (part != body->object || site->size <= fy_body_size(body) || !fy_is_small(site, part) ||
        site->align > FY_WORD || tracer->depth > 0)
        return false;
    body->grown = site->size | (body->grown & FY_HAD_BLOCK);
    site->describe(&tracer->walk, (void *)part);
    if (FY_RARELY(tracer->block != tracer->team->block))
        fy_tracer_set_block(tracer, tracer->team->block);
    return true;
}

/* An embedded struct, or a derived type, joins the running object's shape if that stays small. */
__attribute__((noinline)) static bool include_in_shape(fy_tracer *tracer, const ferry_site *site,
                                                       uintptr_t part)
{
    fy_body *body = &tracer->body;
    const size_t offset = part - body->object;
    if (offset >= fy_body_size(body) || offset + site->size > FY_SMALL_SIZE ||
        !fy_is_small(site, part) || site->align > fy_max(body->site->align, FY_WORD) ||
        tracer->depth == FY_DEEPEST_INCLUDE || body->object % FY_WORD != 0)
        return false;
    if (offset + site->size > fy_body_size(body))
        body->grown = (offset + site->size) | (body->grown & FY_HAD_BLOCK);
    run_included(tracer, site, part);
    return true;
}

static void include(fy_tracer *tracer, const fy_line *line, size_t size)
{
    const ferry_site *site = line->site;
    const bool is_member = line->target - tracer->body.object <= fy_body_size(&tracer->body);
    if (!is_under_own_block(tracer) || !is_member || tracer->depth == FY_DEEPEST_INCLUDE ||
        (site->describe && tracer->block == FERRY_SITE_RESULT)) {
        follow(tracer, line, size);
        return;
    }
    if (tracer->team->block != FY_NO_BLOCK)
        fy_paint_bytes(&tracer->marker, site, tracer->team->paint, line->target, size, 1);
    mark_member(tracer, site, line->target, size);
    for (size_t at = 0; site->describe && at < size; at += site->size)
        run_included(tracer, site, line->target + at);
}

/* ---- Lines ----------------------------------------------------------------------------------- */

/* In the shape if it can be, since that costs nothing more. */
static void mark_word(fy_tracer *tracer, const ferry_site *site, size_t plane, uintptr_t word)
{
    const fy_body *body = tracer->depth ? &tracer->included[tracer->depth - 1] : &tracer->body;
    const size_t offset = word - body->object;
    if (offset % FY_WORD == 0 && offset < fy_min(fy_body_size(body), FY_SMALL_SIZE))
        ferry_walk_mark_(tracer->walk.slots, (int)plane, UINT64_C(1) << offset / FY_WORD);
    else
        fy_tracer_mark(tracer, site, plane, word);
}

static void take_link(fy_tracer *tracer, const fy_line *line, size_t size)
{
    const ferry_site *site = line->site;
    if (tracer->block == FERRY_SITE_CONSTANT && is_under_own_block(tracer) &&
        line->slot - tracer->body.object >= fy_body_size(&tracer->body) &&
        line->slot % FY_WORD == 0) {
        fy_add_note(&tracer->marker, FY_CONSTANT_LINKS, (fy_note){line->slot, size, site});
        if (site->kind != FERRY_SITE_INSIDE && line->target && size > 0)
            follow(tracer, line, size);
        return;
    }
    mark_word(tracer, site, FERRY_LINKS_, line->slot);
    mark_slot_member(tracer, site, line->slot, FY_WORD);
    if (site->kind == FERRY_SITE_INSIDE || size == 0)
        mark_word(tracer, site, FERRY_CURSORS_, line->slot);
    if (site->kind == FERRY_SITE_INSIDE || !line->target)
        return;
    if (tracer->block == FERRY_SITE_CONSTANT && is_under_own_block(tracer) &&
        line->slot - tracer->body.object < fy_body_size(&tracer->body))
        fy_add_note(&tracer->marker, FY_CONSTANT_FIELDS,
                    (fy_note){line->target, line->slot - tracer->body.object + FY_WORD, site});
    if (size == 0)
        fy_add_note(&tracer->marker, FY_EMPTIES, (fy_note){line->target, 0, site});
    else if (!site->holds_pointers || fy_region_for(&tracer->marker, site, line->target))
        follow(tracer, line, size);
}

static void take_words(fy_tracer *tracer, const fy_line *line)
{
    const ferry_site *site = line->site;
    const bool is_fixed = site->kind == FERRY_SITE_FIXED;
    if (!is_fixed && (line->target | site->size) % FY_WORD != 0) {
        fy_paint_bytes(&tracer->marker, site, FY_EXCEPTED, line->target, site->size, 1);
        return;
    }
    /* libc++ keeps a short string's size beside its characters. */
    if (site->size == 1)
        fy_add_note(&tracer->marker, FY_FIXED_BYTES, (fy_note){line->target, 1, site});
    const uintptr_t first = line->target - line->target % FY_WORD;
    for (size_t at = 0; at < site->size; at += FY_WORD)
        mark_word(tracer, site, is_fixed ? FERRY_FIXED_ : FERRY_HIDDEN_, first + at);
    if (is_fixed)
        mark_slot_member(tracer, site, line->target, site->size);
}

static void take_special(fy_tracer *tracer, const fy_line *line, size_t size)
{
    const ferry_site *site = line->site;
    const uintptr_t value = site->kind == FERRY_SITE_SET ? (uintptr_t)line->count : size;
    fy_add_note(&tracer->marker, FY_SPECIALS, (fy_note){line->slot, value, site});
    if (site->kind == FERRY_SITE_KEEP)
        mark_member(tracer, site, line->slot, FY_WORD);
    else if (site->kind == FERRY_SITE_OUT && !tracer->marker.marks->has_cursors)
        tracer->marker.marks->has_cursors = true;
}

static void take_line(fy_tracer *tracer, const fy_line *line)
{
    const ferry_site *site = line->site;
    const bool counts =
        fy_site_is_link(site) || fy_site_includes(site) || fy_site_owns_memory(site);
    const size_t size = counts ? fy_tracer_check_size(tracer, site, line->target, line->count) : 0;
    if (size == SIZE_MAX)
        return;
    if (fy_site_is_link(site))
        take_link(tracer, line, size);
    else if (fy_site_has_slot(site))
        take_special(tracer, line, size);
    else if (site->kind == FERRY_SITE_VALUE)
        mark_member(tracer, site, line->target, site->size);
    else if (site->kind == FERRY_SITE_FIXED || site->kind == FERRY_SITE_HOST_ONLY)
        take_words(tracer, line);
    else if (size > 0)
        include(tracer, line, size);
}

FY_INLINE bool is_local(const fy_tracer *tracer, uintptr_t address)
{
    return address < tracer->frame && address > (uintptr_t)__builtin_frame_address(0);
}

__attribute__((noinline)) static bool run_line(fy_tracer *tracer, const ferry_site *site,
                                               const void *address, int64_t value)
{
    const fy_body *body = tracer->depth ? &tracer->included[tracer->depth - 1] : &tracer->body;
    if (tracer->lines_object != tracer->body.object)
        tracer->lines = 0;
    tracer->lines_object = tracer->body.object;
    fy_line line = {site,
                    tracer->block,
                    .count = value,
                    .object = body->object,
                    .object_site = body->site,
                    .lines_before = tracer->lines++};
    tracer->detours++;
    fy_make_room_for_plain(tracer);
    *(fy_site_has_slot(site) ? &line.slot : &line.target) = (uintptr_t)address;
    if (fy_site_is_link(site))
        line.target = fy_load(address);

    const fy_watcher *watcher = tracer->watcher;
    fy_verdict verdict = FY_FOLLOW;
    if (is_local(tracer, (uintptr_t)address))
        ferry_walk_fail_(&tracer->walk, site,
                         "names part of a local copy, which is gone once the body returns; name "
                         "the original");
    else if (!fy_tracer_has_failed(tracer) &&
             (!watcher || (verdict = watcher->see(watcher->context, &line)) == FY_FOLLOW))
        take_line(tracer, &line);
    if (verdict == FY_ONLY_FOLLOW)
        follow(tracer, &line, 0);
    else if (verdict == FY_STOP)
        fy_first_error_stop(&tracer->marker.marks->error);

    return verdict != FY_END_BODY && !fy_tracer_has_failed(tracer);
}

/* A link outside the walk's leaf, or an array of pointers far from its object. */
__attribute__((noinline)) static bool run_link(fy_tracer *tracer, const ferry_site *site,
                                               const void *slot, int64_t count)
{
    ferry_queue *queue = ferry_walk_queue_(&tracer->walk, site);
    const void *target = ferry_walk_target_(slot);
    if (!ferry_walk_has_room_(queue) || (uintptr_t)slot % FY_WORD != 0 ||
        fy_size_of(site, count) - 1 >= FY_LARGE_SIZE ||
        (site->holds_pointers && target && !fy_find_leaf(tracer->marker.marks, (uintptr_t)target)))
        return run_line(tracer, site, slot, count);
    *queue->top = (ferry_step){target, ferry_walk_count_(site, count), site};
    queue->top += target != NULL;
    mark_word(tracer, site, FERRY_LINKS_, (uintptr_t)slot);
    if (site->holds_pointers && target)
        fy_note_far_array(&tracer->far_arrays, tracer->body.site,
                          ((uintptr_t)slot - tracer->body.object) / FY_WORD, (uintptr_t)target,
                          tracer->stride);
    return true;
}

/* Links, and embedded or derived structs, are common enough to have short ways. */
int ferry_walk_note_(ferry_walk *walk, const ferry_site *site, const void *address, int64_t value)
{
    fy_tracer *tracer = (fy_tracer *)walk;
    if (!ferry_walk_has_room_(&walk->objects) || tracer->watcher ||
        is_local(tracer, (uintptr_t)address))
        return run_line(tracer, site, address, value);
    if (site->kind == FERRY_SITE_INCLUDE && value == 1)
        return include_derived(tracer, site, (uintptr_t)address) ||
               include_in_shape(tracer, site, (uintptr_t)address) ||
               run_line(tracer, site, address, value);
    return (fy_site_is_followed(site) ? run_link : run_line)(tracer, site, address, value);
}
