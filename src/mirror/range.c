/* The calls that move only the bytes that they name. */
#include "mirror/diagnose/explain.h"
#include "mirror/outside.h"
#include "mirror/pull.h"
#include "mirror/trace/site.h"
#include "mirror/transfer/guard.h"
#include "mirror/transfer/leave.h"
#include "mirror/transfer/upload.h"

/* Whether a slot has bytes on both sides of `offset`. */
static bool splits_slot(const fy_map *map, size_t offset)
{
    const fy_special *special = fy_specials_from(map, offset);
    if (special && special < map->specials + map->special_count && special->offset < offset)
        return true;
    return offset % FY_WORD != 0 && fy_plane_has(map, FERRY_LINKS_, offset - offset % FY_WORD);
}

static ferry_status find_window(const ferry_mirror *mirror, const void *host, size_t size,
                                fy_window *window)
{
    const fy_image *image = &mirror->image;
    if (!fy_image_has(image, (uintptr_t)host, size, &window->begin))
        return fy_fail(FERRY_ERROR_ARGUMENT, "the %zu bytes at %p are not all in the mirror", size,
                       host);
    window->end = window->begin + size;
    const fy_map *map = &fy_layer_at(image, window->begin)->map;
    const bool at_start = splits_slot(map, window->begin);
    if (!at_start && !splits_slot(map, window->end))
        return FERRY_OK;
    const fy_place place =
        fy_find_place(image, &mirror->roots, (uintptr_t)host + (at_start ? 0 : size), true);
    return fy_fail(FERRY_ERROR_ARGUMENT, "%s is split by the range of %zu bytes at %p",
                   place.field ? fy_name_site(place.field).text : "a pointer", size, host);
}

static ferry_status push_window(ferry_mirror *mirror, fy_layer *layer, fy_window window)
{
    fy_image *image = &mirror->image;
    const bool audits = mirror->promises != NULL;
    fy_fault fault = {0};
    FY_TRY(fy_probe_range(image, &mirror->roots, &layer->map, window,
                          layer->checksums ? FY_CHECKED : 0, &fault));
    if (!fault.kind)
        fy_check_links(image, &layer->map, window, &fault);
    FY_TRY(fy_pardon_stale_links(image, &mirror->roots, window, &fault));
    FY_TRY(fy_explain(&fault, &mirror->roots, image));
    FY_TRY(fy_share_outside_blocks(image, &layer->map, window));

    mirror->is_current = false;
    if (layer->checksums)
        FY_TRY(fy_forgive_edges(image, window, false, &fault));
    FY_TRY(fy_upload_window(image, &(fy_upload){FY_RANGE, layer, window, NULL, 0}, &fault));
    FY_TRY(fy_refresh_twin(image, window));
    FY_TRY(fy_explain(&fault, &mirror->roots, image));
    image->has_pushed_range = true;
    mirror->is_current = true;
    return fy_renew_promises(mirror, audits);
}

static ferry_status move_range(ferry_mirror *mirror, const void *host, size_t size, bool upload)
{
    fy_window window;
    FY_TRY(fy_require_current(mirror));
    if (size == 0)
        return FERRY_OK;
    FY_TRY(find_window(mirror, host, size, &window));
    FY_TRY(fy_require_no_capture(mirror->image.device));
    fy_layer *layer = fy_layer_at(&mirror->image, window.begin);
    fy_begin_transfer(mirror);
    return fy_end_transfer(mirror, upload ? push_window(mirror, layer, window)
                                          : fy_pull_window(mirror, FY_PULL_RANGE, layer, window));
}

ferry_status ferry_push_range(ferry_mirror *mirror, const void *host_address, size_t size)
{
    return move_range(mirror, host_address, size, true);
}

ferry_status ferry_pull_range(ferry_mirror *mirror, const void *host_address, size_t size)
{
    return move_range(mirror, host_address, size, false);
}
