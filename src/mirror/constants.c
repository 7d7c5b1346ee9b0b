#include "mirror/constants.h"

/* ---- Lines ----------------------------------------------------------------------------------- */

static fy_line_set line_of(const fy_constant_lines *lines, const ferry_site *site)
{
    size_t number = 0;
    while (number + 1 < lines->count && lines->sites[number] != site)
        number++;
    return (fy_line_set)(1U << number);
}

static fy_line_set meet_line(fy_constant_lines *lines, const ferry_site *site)
{
    const fy_line_set line = line_of(lines, site);
    if (lines->sites[fy_lowest(line)] == site || lines->count == FY_MOST_CONSTANT_LAYERS)
        return line;
    const size_t number = lines->count++;
    lines->sites[number] = site;
    return lines->groups[number] = (fy_line_set)(1U << number);
}

fy_line_set fy_groups_of(const fy_constant_lines *lines, fy_line_set some)
{
    fy_line_set all = 0;
    FY_EACH_BIT (number, 0, some)
        all |= lines->groups[number];
    return all;
}

void fy_join_lines(fy_constant_lines *lines, fy_line_set joined)
{
    const fy_line_set group = fy_groups_of(lines, joined);
    FY_EACH_BIT (number, 0, group)
        lines->groups[number] = group;
}

fy_line_set fy_changed_lines(const fy_constants *constants, fy_notes before)
{
    const fy_notes now = constants->targets;
    fy_line_set changed = 0;
    for (size_t old = 0, new = 0; old < before.count || new < now.count;) {
        if (new == now.count ||
            (old < before.count && fy_note_is_before(&before.items[old], &now.items[new])))
            changed |= line_of(&constants->lines, before.items[old++].site);
        else if (old == before.count || fy_note_is_before(&now.items[new], &before.items[old]))
            changed |= line_of(&constants->lines, now.items[new ++].site);
        else
            old++, new ++;
    }
    return changed;
}

/* ---- Their targets and links ----------------------------------------------------------------- */

static void mark_link(fy_marker *marker, const fy_note *link)
{
    const uint64_t bit = UINT64_C(1) << link->address % FY_CELL_SPAN / FY_WORD;
    const uintptr_t target = fy_load((const void *)link->address);
    const bool is_empty = link->value == 0 && fy_site_is_followed(link->site);
    fy_mark_slots(marker, link->site, FERRY_LINKS_, link->address, bit);
    if (is_empty || !fy_site_is_followed(link->site)) {
        fy_mark_slots(marker, link->site, FERRY_CURSORS_, link->address, bit);
        marker->marks->has_cursors = true;
    }
    if (is_empty && target)
        fy_add_note(marker, FY_EMPTIES, (fy_note){target, 0, link->site});
}

ferry_status fy_list_constants(fy_constants *constants, fy_marks *marks)
{
    fy_notes links;
    FY_TRY(fy_notes_sort(&constants->targets, &marks->lists[FY_CONSTANTS], &marks->arena));
    FY_TRY(fy_notes_sort(&links, &marks->lists[FY_CONSTANT_LINKS], &marks->arena));
    fy_notes_unique(&constants->targets);
    constants->present = 0;
    for (size_t i = 0; i < constants->targets.count; i++)
        constants->present |= meet_line(&constants->lines, constants->targets.items[i].site);

    fy_marker marker = fy_marker_for(marks, false);
    constants->links = (fy_notes){links.items, 0};
    uintptr_t end = 0;               /* of the constants that begin before the link */
    const ferry_site *holder = NULL; /* the line of the one that ends there */
    for (size_t i = 0, next = 0; i < links.count; i++) {
        const fy_note link = links.items[i];
        for (; next < constants->targets.count; next++) {
            const fy_note *target = &constants->targets.items[next];
            if (target->address > link.address)
                break;
            const uintptr_t own_end = target->address + target->value * target->site->size;
            holder = own_end > end ? target->site : holder;
            end = fy_max(end, own_end);
        }
        if (link.address < end) {
            links.items[constants->links.count++] = link;
            const fy_line_set own = meet_line(&constants->lines, link.site);
            fy_join_lines(&constants->lines, own | line_of(&constants->lines, holder));
        } else {
            mark_link(&marker, &link);
            fy_paint_bytes(&marker, link.site, FY_EXCEPTED, link.address, FY_WORD, 1);
            fy_paint_bytes(&marker, link.site, FY_INPUT, link.address, FY_WORD, 1);
        }
    }
    return fy_first_error_raise(&marks->error);
}

ferry_status fy_mark_constants(fy_marks *marks, const fy_roots *roots,
                               const fy_constants *constants, fy_line_set lines, fy_paint paint,
                               fy_trace_options options)
{
    fy_marker marker = fy_marker_for(marks, false);
    for (size_t i = 0; i < constants->links.count; i++)
        if (line_of(&constants->lines, constants->links.items[i].site) & lines)
            mark_link(&marker, &constants->links.items[i]);

    const fy_notes all = constants->targets;
    if (!(constants->present & ~lines))
        return fy_trace_constants(marks, roots, all, paint, options);
    fy_notes own = {fy_arena_take(&marks->arena, all.count, sizeof *all.items), 0};
    if (!own.items)
        return FERRY_ERROR_HOST_MEMORY;
    for (size_t i = 0; i < all.count; i++)
        if (line_of(&constants->lines, all.items[i].site) & lines)
            own.items[own.count++] = all.items[i];
    return fy_trace_constants(marks, roots, own, paint, options);
}
