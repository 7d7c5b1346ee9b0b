#include "mirror/explain.h"

#include "mirror/links.h"
#include "mirror/site.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct search {
    const fy_marks *marks;
    const fy_layout *layout;
    uintptr_t slot;
    fy_line found[2];
} search;

static fy_verdict find_field_outside(void *context, const fy_line *line)
{
    search *look = context;
    for (size_t byte = 0; line->slot && byte < FY_GRANULE; byte++)
        if (!fy_marks_have(look->marks, line->slot + byte)) {
            look->found[0] = *line;
            return FY_STOP;
        }
    return FY_FOLLOW;
}

ferry_status fy_explain_field_outside(const fy_marks *marks, const fy_roots *roots)
{
    static const char cause[] = "names a field outside the memory that is sent: a local copy, or "
                                "part of an array that no line describes";
    search look = {.marks = marks};
    fy_walk_again(roots, &(fy_observer){find_field_outside, &look});
    return look.found[0].site ? fy_fail_at(look.found[0].site, FERRY_ERROR_DESCRIPTION, cause)
                              : fy_fail(FERRY_ERROR_DESCRIPTION, "a description %s", cause);
}

static bool agree(const fy_line *a, const fy_line *b)
{
    if (a->slot != b->slot)
        return false;
    if (fy_site_has_target(a->site) && fy_site_has_target(b->site))
        return true;
    return a->site->kind == b->site->kind && a->count == b->count &&
           a->site->size == b->site->size && a->site->align == b->site->align;
}

static bool overlap(uintptr_t slot, uintptr_t other)
{
    return slot - other + FY_GRANULE - 1 < 2 * FY_GRANULE - 1;
}

static fy_verdict find_conflict(void *context, const fy_line *line)
{
    search *look = context;
    if (!overlap(line->slot, look->slot))
        return FY_FOLLOW;
    if (!look->found[0].site)
        look->found[0] = *line;
    if (agree(line, &look->found[0]))
        return FY_FOLLOW;
    look->found[1] = *line;
    return FY_STOP;
}

ferry_status fy_explain_conflict(const fy_roots *roots, uintptr_t slot)
{
    search look = {.slot = slot};
    fy_walk_again(roots, &(fy_observer){find_conflict, &look});
    if (!look.found[1].site)
        return fy_fail(FERRY_ERROR_DESCRIPTION, "the slot at %p is described in two ways",
                       (void *)slot);
    return fy_fail_at(look.found[0].site, FERRY_ERROR_DESCRIPTION,
                      "and %s describe the slot at %p in two ways",
                      fy_name_site(look.found[1].site).text, (void *)slot);
}

/* By its ends alone, since a long array may be asked about many times. */
static bool is_in_mirror(const fy_layout *layout, uintptr_t begin, size_t size)
{
    const uintptr_t last = begin + size - 1;
    return fy_layout_has(layout, begin, 1) && fy_layout_has(layout, last, 1) &&
           fy_offset_of(layout, last) - fy_offset_of(layout, begin) == size - 1;
}

static fy_verdict find_slot(void *context, const fy_line *line)
{
    search *look = context;
    if (line->slot == look->slot) {
        look->found[0] = *line;
        return FY_STOP;
    }
    /* A count has grown, and the description's loop is about to run off its array. */
    if (line->slot && !fy_layout_has(look->layout, line->slot, FY_GRANULE))
        return FY_STOP;
    size_t size = 0;
    const bool safe = line->site->describe && line->target && line->count > 0 &&
                      !__builtin_mul_overflow(line->count, line->site->size, &size) &&
                      is_in_mirror(look->layout, line->target, size);
    return safe ? FY_FOLLOW : FY_SKIP;
}

ferry_status fy_fail_at_slot(const fy_layout *layout, const fy_roots *roots, uintptr_t slot,
                             ferry_status status, const char *format, ...)
{
    char message[FY_ERROR_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    search look = {.layout = layout, .slot = slot};
    fy_walk_again(roots, &(fy_observer){find_slot, &look});
    return look.found[0].site ? fy_fail_at(look.found[0].site, status, "%s", message)
                              : fy_fail(status, "the pointer at %p %s", (void *)slot, message);
}

/* The first changed link on the way from the root is the one that the program wrote. Others may be
 * what free left in the objects that it cut off. */
static fy_verdict find_relinked(void *context, const fy_line *line)
{
    search *look = context;
    if (line->slot && fy_site_has_target(line->site) &&
        fy_link_has_changed(look->layout, line->slot))
        look->slot = line->slot;
    return find_slot(look, line);
}

ferry_status fy_explain_relinking(const fy_layout *layout, const fy_roots *roots, uintptr_t slot)
{
    static const char cause[] = "has changed on the host since the last send, push or pull, so "
                                "nothing was copied; call ferry_push after changing links";
    search look = {.layout = layout, .slot = slot};
    fy_walk_again(roots, &(fy_observer){find_relinked, &look});
    return look.found[0].site
               ? fy_fail_at(look.found[0].site, FERRY_ERROR_LINKS_CHANGED, cause)
               : fy_fail(FERRY_ERROR_LINKS_CHANGED, "a link near %p %s", (void *)slot, cause);
}
