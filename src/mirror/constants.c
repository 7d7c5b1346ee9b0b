#include "mirror/constants.h"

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

    fy_marker marker = fy_marker_for(marks, false);
    constants->links = (fy_notes){links.items, 0};
    uintptr_t end = 0; /* of the constants that begin before the link */
    for (size_t i = 0, next = 0; i < links.count; i++) {
        const fy_note link = links.items[i];
        for (; next < constants->targets.count; next++) {
            const fy_note *target = &constants->targets.items[next];
            if (target->address > link.address)
                break;
            end = fy_max(end, target->address + target->value * target->site->size);
        }
        if (link.address < end) {
            links.items[constants->links.count++] = link;
        } else {
            mark_link(&marker, &link);
            fy_paint_bytes(&marker, link.site, FY_EXCEPTED, link.address, FY_WORD, 1);
            fy_paint_bytes(&marker, link.site, FY_INPUT, link.address, FY_WORD, 1);
        }
    }
    return fy_first_error_raise(&marks->error);
}

ferry_status fy_mark_constants(fy_marks *marks, const fy_roots *roots, fy_constants constants,
                               fy_paint paint, fy_trace_options options)
{
    fy_marker marker = fy_marker_for(marks, false);
    for (size_t i = 0; i < constants.links.count; i++)
        mark_link(&marker, &constants.links.items[i]);
    return fy_trace_constants(marks, roots, constants.targets, paint, options);
}
