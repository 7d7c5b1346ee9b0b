/* A pull's dealings with FERRY_OUT slots, and links that are not in the planes. */
#include "mirror/transfer/chunk.h"
#include "mirror/transfer/download.h"
#include "os/checkers.h"

static bool comes_back(const fy_pull *pull, const fy_special *special)
{
    const unsigned moves = pull->kind == FY_PULL_RANGE ? FY_BOTH_WAYS : FY_BACK;
    return (special->is_link || special->site->kind == FERRY_SITE_OUT) &&
           special->offset >= pull->window.begin && special->offset < pull->window.end &&
           fy_moves_at(&pull->layer->map, special->offset) & moves;
}

static uintptr_t as_sent(const fy_pull *pull, const fy_special *special)
{
    return special->is_link ? fy_link_for(pull->image, special->value) : 0;
}

ferry_status fy_expect_special_links(fy_pull *pull)
{
    const fy_map *map = &pull->layer->map;
    if (!map->has_special_links)
        return FERRY_OK;
    uintptr_t *links = fy_arena_take(&pull->patch.arena, map->special_count, sizeof *links);
    if (!(pull->patch.special_links = links))
        return FERRY_ERROR_HOST_MEMORY;
    for (size_t i = 0; pull->kind == FY_PULL_CHANGES && i < map->special_count; i++)
        links[i] = as_sent(pull, &map->specials[i]);
    return FERRY_OK;
}

void fy_take_special_bytes(fy_pull *pull, fy_window window, const char *bytes)
{
    const fy_map *map = &pull->layer->map;
    if (!pull->patch.special_links)
        return;
    FY_EACH_SPECIAL (special, map, window) {
        const fy_window part =
            fy_overlap(window, (fy_window){special->offset, special->offset + FY_WORD});
        memcpy((char *)&pull->patch.special_links[special - map->specials] +
                   (part.begin - special->offset),
               bytes + (part.begin - window.begin), part.end - part.begin);
    }
}

void fy_judge_special_links(fy_pull *pull)
{
    const fy_map *map = &pull->layer->map;
    if (!pull->patch.special_links)
        return;
    fy_pen pen = fy_pen_for(&pull->patch);
    FY_EACH_SPECIAL (special, map, pull->window) {
        const uintptr_t device = pull->patch.special_links[special - map->specials];
        const bool only_changes = pull->kind == FY_PULL_CHANGES;
        if (!comes_back(pull, special) || (only_changes && device == as_sent(pull, special)))
            continue;
        fy_vouch_for((const void *)special->slot, FY_WORD); /* an out slot may be unset */
        const uintptr_t host = fy_read_slot(special);
        if (special->is_link && host != special->value && fy_link_for(pull->image, host) != device)
            fy_report(&pull->fault, (fy_fault){only_changes ? FY_HOST_EDITED : FY_HOST_RELINKED,
                                               .address = special->slot});
        /* The device's NULL replaces what an unset slot held, since a kernel may have meant it. */
        else if (device != as_sent(pull, special) || host != special->value)
            fy_pen_suspect(&pen, special->offset, device, true);
    }
    fy_pen_close(&pen);
}
