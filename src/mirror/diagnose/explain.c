#include "mirror/diagnose/explain.h"

#include "mirror/trace/site.h"
#include "mirror/transfer/retrace.h"

#include <stdio.h>

/* ---- Faults of a description ----------------------------------------------------------------- */

typedef struct slot_search {
    uintptr_t slot;
    const ferry_site *sites[2];
    fy_line first;
} slot_search;

static bool agree(const fy_line *a, const fy_line *b)
{
    if (a->slot != b->slot)
        return false;
    if (fy_site_is_link(a->site) && fy_site_is_link(b->site))
        return true;
    return a->site->kind == b->site->kind && a->count == b->count &&
           a->site->size == b->site->size && a->site->align == b->site->align;
}

/* Finds the first line whose slot overlaps this one, and the first that disagrees with it. */
static fy_verdict find_lines(void *context, fy_line *line)
{
    slot_search *search = context;
    const bool names_words =
        line->site->kind == FERRY_SITE_FIXED || line->site->kind == FERRY_SITE_HOST_ONLY;
    if (names_words ? search->slot - line->target >= line->site->size
                    : line->slot - search->slot + FY_WORD - 1 >= 2 * FY_WORD - 1)
        return FY_FOLLOW;
    if (!search->sites[0]) {
        search->sites[0] = line->site;
        search->first = *line;
    }
    if (names_words || agree(line, &search->first))
        return FY_FOLLOW;
    search->sites[1] = line->site;
    return FY_STOP;
}

static ferry_status blame_description(const fy_fault *fault, const fy_roots *roots)
{
    slot_search search = {.slot = fault->address};
    (void)fy_watch(roots, 1, (fy_watcher){find_lines, .context = &search});
    const void *slot = (const void *)fault->address;
    const ferry_site *site = search.sites[0];
    if (!site)
        return fy_fail(FERRY_ERROR_DESCRIPTION, "a description does not fit the slot at %p", slot);
    switch (fault->kind) {
    case FY_TWO_WAYS:
        return fy_fail_at(
            site, FERRY_ERROR_DESCRIPTION, "and %s describe the slot at %p in two ways",
            search.sites[1] ? fy_name_site(search.sites[1]).text : "another line", slot);
    case FY_LINK_IN_RESULT:
        return fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                          "lies in a result, which holds plain data only");
    case FY_DANGLING:
        return fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                          "holds %p, which is neither in nor just past anything that is sent",
                          (const void *)search.first.target);
    default:
        return fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                          "names a field outside the memory that is sent: a local copy, or part of "
                          "an array that no line describes");
    }
}

/* ---- Places in a mirror ---------------------------------------------------------------------- */

typedef struct place_search {
    const fy_image *image;
    const fy_readable *readable;
    uintptr_t address;
    bool into_inputs;
    fy_place place;
    size_t size; /* of what `holder` leads to, or of one element */
} place_search;

static size_t reach_of(const place_search *search, const fy_line *line)
{
    size_t offset = 0;
    if (line->site->kind != FERRY_SITE_STRING)
        return fy_site_is_followed(line->site) || fy_site_includes(line->site)
                   ? fy_size_of(line->site, line->count)
                   : 0;
    const size_t size = search->address - line->target + 1;
    return line->target && size - 1 < FY_MIB &&
                   fy_image_has(search->image, line->target, size, &offset) &&
                   (!search->readable ||
                    fy_readable_from(search->readable, line->target) >= size) &&
                   !memchr((const void *)line->target, '\0', size - 1)
               ? size
               : 0;
}

static fy_verdict find_place(void *context, fy_line *line)
{
    place_search *search = context;
    fy_place *place = &search->place;
    const ferry_site *site = line->site;
    if (line->slot && search->address - line->slot < FY_WORD && !place->field)
        place->field = site;
    if (line->object && line->object == place->object &&
        line->object_site->describe == place->holder->describe)
        place->type = fy_site_type(site);

    const size_t size = reach_of(search, line);
    const size_t own_size = site->describe ? site->size : size;
    if (line->target && size != SIZE_MAX && search->address - line->target < size &&
        (!place->holder || own_size < search->size)) {
        search->size = own_size;
        place->holder = site;
        place->object = search->address - (search->address - line->target) % own_size;
        place->type = site->field ? NULL : fy_site_type(site);
    }
    if (line->block == FERRY_SITE_INPUT && !search->into_inputs)
        return FY_SKIP;
    return fy_keep_within(search->image, search->readable, line);
}

fy_place fy_find_place(const fy_image *image, const fy_roots *roots, uintptr_t address,
                       bool into_inputs)
{
    fy_readable *readable = fy_readable_snapshot();
    place_search search = {image, readable, address, .into_inputs = into_inputs};
    if (readable)
        (void)fy_watch(roots, 1, (fy_watcher){find_place, .context = &search});
    fy_readable_free(readable);
    return search.place;
}

fy_place_name fy_name_place(fy_place place, uintptr_t address, bool is_near)
{
    fy_place_name name;
    char offset[48] = "";
    if (!is_near)
        (void)snprintf(offset, sizeof offset, "offset %zu of ", (size_t)(address - place.object));
    const char *near = is_near ? "bytes in or near " : "";
    if (!place.holder)
        (void)snprintf(name.text, sizeof name.text,
                       "%sthe object at %p, which the root no longer reaches", near,
                       (void *)address);
    else if (!place.holder->field)
        (void)snprintf(name.text, sizeof name.text, "%s%sthe root, the %s at %p (%s:%d)", near,
                       offset, place.type, (void *)place.object,
                       place.holder->file ? place.holder->file : "?", place.holder->line);
    else
        (void)snprintf(name.text, sizeof name.text, "%s%sthe %s at %p, reached by %s", near, offset,
                       place.type               ? place.type
                       : place.holder->describe ? "object"
                                                : "array",
                       (void *)place.object, fy_name_site(place.holder).text);
    return name;
}

/* ---- Faults of a transfer -------------------------------------------------------------------- */

static const char *outcome_of(const fy_fault *fault)
{
    return fault->undone ? "nothing was brought back, since the structure would not have been sound"
                         : "that slot keeps the host's link, and all else came back";
}

/* The line that names the slot, or else where it lies. */
static fy_place_name name_slot(const fy_fault *fault, const fy_roots *roots, const fy_image *image)
{
    fy_place_name name;
    const fy_place place = fault->site ? (fy_place){.field = fault->site}
                                       : fy_find_place(image, roots, fault->address, true);
    if (place.field && (fault->site || !fault->is_near))
        (void)snprintf(name.text, sizeof name.text, "%s, at %p,", fy_name_site(place.field).text,
                       (void *)fault->address);
    else
        (void)snprintf(name.text, sizeof name.text, "a word at %.600s,",
                       fy_name_place(place, fault->address, fault->is_near).text);
    return name;
}

ferry_status fy_explain(const fy_fault *fault, const fy_roots *roots, const fy_image *image)
{
    switch (fault->kind) {
    case FY_NO_FAULT:
        return FERRY_OK;
    case FY_UNSENT_TARGET:
        return fy_fail(
            FERRY_ERROR_STRAY_LINK,
            "%s leads to something that is not in the mirror; call ferry_push to send new objects",
            name_slot(fault, roots, image).text);
    case FY_ENTANGLED:
        return fy_fail(FERRY_ERROR_STRAY_LINK,
                       "%s now ties a constant to data that lies apart from it on the device; call "
                       "ferry_push, which brings them together",
                       name_slot(fault, roots, image).text);
    case FY_UNREADABLE:
        return fy_fail(FERRY_ERROR_LINKS_CHANGED,
                       "the object at %p has been freed on the host since the last send, push or "
                       "pull, so nothing was copied; call ferry_push after changing links",
                       (void *)fault->address);
    case FY_HOST_RELINKED:
        return fy_fail(FERRY_ERROR_LINKS_CHANGED,
                       "%s has changed on the host since the last send, push or pull, so nothing "
                       "was copied; call ferry_push after changing links",
                       name_slot(fault, roots, image).text);
    case FY_HOST_EDITED:
        return fy_fail(
            FERRY_ERROR_HOST_CHANGED,
            "the host has changed %s since the last transfer, and a pull would overwrite "
            "that. Push before the kernel runs, declare a direction such as FERRY_INPUT, "
            "or call ferry_pull_changes or ferry_pull_overwriting%s",
            fy_name_place(fy_find_place(image, roots, fault->address, true), fault->address,
                          fault->is_near)
                .text,
            fault->is_near && image->has_pushed_range && !image->twin
                ? ". The change may be one that ferry_push_range sent over bytes that a kernel had "
                  "changed too; a mirror with track_changes can tell"
                : "");
    case FY_CONTAINER:
        return fy_fail(FERRY_ERROR_CONTAINER_CHANGED,
                       "%s is a container's, and differs between host and device, so nothing was "
                       "brought back; kernels may change elements, but not a container's size or "
                       "owner, and if the host has changed those it must push first",
                       name_slot(fault, roots, image).text);
    case FY_OVERRUN:
        return fy_fail(FERRY_ERROR_STRAY_LINK,
                       "%s runs past what was sent, with the values that kernels left; %s",
                       name_slot(fault, roots, image).text, outcome_of(fault));
    case FY_AMBIGUOUS:
        return fy_fail(FERRY_ERROR_STRAY_LINK,
                       "%s could be the end of one object or the start of the next, so nothing was "
                       "brought back. Objects lie apart if a FERRY_INSIDE line runs when they are "
                       "sent, even on NULL",
                       name_slot(fault, roots, image).text);
    case FY_STRAY:
        return fy_fail(FERRY_ERROR_STRAY_LINK, "%s was pointed outside the mirror by a kernel; %s",
                       name_slot(fault, roots, image).text, outcome_of(fault));
    case FY_INTO_SCRATCH:
        return fy_fail(FERRY_ERROR_STRAY_LINK,
                       "%s was pointed into scratch or resident memory, which the host has no copy "
                       "of; %s. Describe that field with FERRY_KEEP, or store an index",
                       name_slot(fault, roots, image).text, outcome_of(fault));
    default:
        return blame_description(fault, roots);
    }
}
