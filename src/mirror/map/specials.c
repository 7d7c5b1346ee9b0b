#include "mirror/map/specials.h"

#include "mirror/trace/site.h"
#include "os/parallel.h"

static bool agree(const fy_special *special, const fy_note *note)
{
    const ferry_site *site = special->site;
    return note->address == special->slot && note->value == special->value &&
           note->site->kind == site->kind && note->site->align == site->align;
}

ferry_status fy_list_specials(fy_map *map, fy_notes notes, fy_fault *fault)
{
    if (notes.count == 0)
        return FERRY_OK;
    if (!(map->specials = fy_map_take(map, notes.count * sizeof *map->specials, false)))
        return FERRY_ERROR_HOST_MEMORY;
    fy_special *last = NULL;
    for (const fy_note *note = notes.items; note < notes.items + notes.count; note++) {
        if (!last || note->address - last->slot >= FY_WORD) {
            last = &map->specials[map->special_count++];
            *last = (fy_special){.slot = note->address,
                                 .value = note->value,
                                 .site = note->site,
                                 .is_link = fy_site_is_link(note->site)};
            map->has_special_links |= last->is_link || note->site->kind == FERRY_SITE_OUT;
        } else if (!agree(last, note)) {
            fy_report(fault, (fy_fault){FY_TWO_WAYS, .address = last->slot});
        }
    }
    return FERRY_OK;
}

/* A sum that would wrap round stays too large for any device. */
size_t fy_place_owned(fy_map *map, ferry_site_kind kind, size_t offset)
{
    for (size_t i = 0; i < map->special_count; i++) {
        fy_special *special = &map->specials[i];
        if (special->site->kind != kind || special->value == 0)
            continue;
        const size_t align =
            fy_max(special->site->align, special->value < FY_LARGE_SIZE ? 1 : FY_LARGE_ALIGN);
        map->align = fy_max(map->align, align);
        special->place = fy_round_up(offset, align);
        offset = special->place +
                 fy_min(special->value, SIZE_MAX / 2 - fy_min(special->place, SIZE_MAX / 2));
    }
    return offset;
}

typedef struct locating {
    fy_map *map;
    fy_fault *fault;
} locating;

static void locate(void *context, size_t begin, size_t end)
{
    const locating *job = context;
    const fy_map *map = job->map;
    for (fy_special *special = map->specials + begin; special < map->specials + end; special++) {
        if (!fy_map_has(map, special->slot, FY_WORD, &special->offset))
            fy_report(job->fault, (fy_fault){FY_FIELD_OUTSIDE, .address = special->slot});
        else if (fy_plane_has(map, FERRY_LINKS_, special->offset - special->offset % FY_WORD) ||
                 fy_plane_has(map, FERRY_LINKS_, fy_round_up(special->offset, FY_WORD)))
            fy_report(job->fault, (fy_fault){FY_TWO_WAYS, .address = special->slot});
    }
}

void fy_locate_specials(fy_map *map, int threads, fy_fault *fault)
{
    fy_parallel_for(threads, map->special_count, 4096, locate, &(locating){map, fault});
}
