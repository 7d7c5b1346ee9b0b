#include "mirror/constants.h"

/* ---- Lines ----------------------------------------------------------------------------------- */

static fy_line_set line_of(const fy_constant_lines *lines, const ferry_site *site, size_t field)
{
    size_t number = 0;
    while (number + 1 < lines->count &&
           (lines->sites[number] != site || lines->fields[number] != field))
        number++;
    return (fy_line_set)(1U << number);
}

static fy_line_set meet_line(fy_constant_lines *lines, const ferry_site *site, size_t field)
{
    size_t number = fy_lowest(line_of(lines, site, field));
    if ((lines->sites[number] != site || lines->fields[number] != field) &&
        lines->count < FY_MOST_CONSTANT_LAYERS) {
        number = lines->count++;
        lines->sites[number] = site;
        lines->fields[number] = field;
        lines->groups[number] = (fy_line_set)(1U << number);
    }
    return (fy_line_set)(1U << number);
}

static fy_line_set lines_of_site(const fy_constant_lines *lines, const ferry_site *site)
{
    fy_line_set all = 0;
    for (size_t number = 0; number < lines->count; number++)
        all |= (fy_line_set)((lines->sites[number] == site) << number);
    return all;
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

fy_line_set fy_changed_lines(fy_targets now, fy_targets before)
{
    fy_line_set changed = 0;
    for (size_t old = 0, new = 0; old < before.count || new < now.count;) {
        if (new == now.count || (old < before.count && fy_note_is_before(&before.items[old].note,
                                                                         &now.items[new].note))) {
            changed |= before.items[old++].line;
        } else if (old == before.count ||
                   fy_note_is_before(&now.items[new].note, &before.items[old].note)) {
            changed |= now.items[new ++].line;
        } else {
            const fy_line_set was = before.items[old++].line;
            const fy_line_set is = now.items[new ++].line;
            changed |= was ^ is;
        }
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

/* Of several fields that lead to one target, the first has it. */
static ferry_status list_targets(fy_constants *constants, fy_marks *marks)
{
    fy_notes notes;
    fy_notes fields;
    FY_TRY(fy_notes_sort(&notes, &marks->lists[FY_CONSTANTS], &marks->arena));
    FY_TRY(fy_notes_sort(&fields, &marks->lists[FY_CONSTANT_FIELDS], &marks->arena));
    fy_notes_unique(&notes);
    fy_notes_unique(&fields);
    fy_target *items =
        notes.count ? fy_arena_take(&marks->arena, notes.count, sizeof *items) : NULL;
    if (notes.count && !items)
        return FERRY_ERROR_HOST_MEMORY;
    constants->targets = (fy_targets){items, notes.count};
    constants->present = 0;
    for (size_t i = 0, first = 0; i < notes.count; i++) {
        const fy_note note = notes.items[i];
        while (first < fields.count && fields.items[first].address < note.address)
            first++;
        size_t field = 0;
        for (size_t at = first;
             !field && at < fields.count && fields.items[at].address == note.address; at++)
            field = fields.items[at].site == note.site ? fields.items[at].value : 0;
        items[i] = (fy_target){note, meet_line(&constants->lines, note.site, field)};
        constants->present |= items[i].line;
    }
    return FERRY_OK;
}

/* A link that lies in a constant must be in one layer with what it leads to. */
static void keep_link(fy_constants *constants, fy_note link, fy_line_set holder)
{
    fy_constant_lines *lines = &constants->lines;
    const fy_line_set own = meet_line(lines, link.site, 0);
    fy_join_lines(lines, own | holder | lines_of_site(lines, link.site));
    constants->links.items[constants->links.count++] = link;
}

ferry_status fy_list_constants(fy_constants *constants, fy_marks *marks)
{
    fy_notes links;
    FY_TRY(list_targets(constants, marks));
    FY_TRY(fy_notes_sort(&links, &marks->lists[FY_CONSTANT_LINKS], &marks->arena));

    fy_marker marker = fy_marker_for(marks);
    constants->links = (fy_notes){links.items, 0};
    uintptr_t end = 0;      /* of the constants that begin before the link */
    fy_line_set holder = 0; /* the line of the one that ends there */
    for (size_t i = 0, next = 0; i < links.count; i++) {
        const fy_note link = links.items[i];
        for (; next < constants->targets.count; next++) {
            const fy_note *target = &constants->targets.items[next].note;
            if (target->address > link.address)
                break;
            const uintptr_t own_end = target->address + target->value * target->site->size;
            holder = own_end > end ? constants->targets.items[next].line : holder;
            end = fy_max(end, own_end);
        }
        if (link.address < end) {
            keep_link(constants, link, holder);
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
    fy_marker marker = fy_marker_for(marks);
    for (size_t i = 0; i < constants->links.count; i++)
        if (line_of(&constants->lines, constants->links.items[i].site, 0) & lines)
            mark_link(&marker, &constants->links.items[i]);

    const fy_targets all = constants->targets;
    fy_notes own = {all.count ? fy_arena_take(&marks->arena, all.count, sizeof(fy_note)) : NULL, 0};
    if (all.count && !own.items)
        return FERRY_ERROR_HOST_MEMORY;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].line & lines)
            own.items[own.count++] = all.items[i].note;
    return fy_trace_constants(marks, roots, own, paint, options);
}
