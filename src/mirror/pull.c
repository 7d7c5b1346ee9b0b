/* The calls that bring the device's work back. */
#include "mirror/pull.h"

#include "mirror/diagnose/explain.h"
#include "mirror/results.h"
#include "mirror/transfer/guard.h"
#include "mirror/transfer/leave.h"
#include "mirror/transfer/relink.h"
#include "mirror/walk.h"

static bool came_back(const fy_pull *pull)
{
    return !pull->fault.kind || (pull->fault.kind >= FY_STRAY && !pull->fault.undone);
}

static ferry_status pull_changes(fy_pull *pull, const fy_roots *roots)
{
    fy_change_list list;
    fy_first_error first;
    fy_first_error_init(&first);
    ferry_status status = fy_download_changes(pull, &list);
    if (status == FERRY_OK && !pull->fault.kind)
        status = fy_relink(pull, roots);
    fy_first_error_keep(&first, status);
    fy_first_error_keep(
        &first, fy_finish_changes(pull->image, list, status == FERRY_OK && came_back(pull)));
    return fy_first_error_raise(&first);
}

static ferry_status pull_all(fy_pull *pull, const fy_roots *roots)
{
    const bool is_range = pull->kind == FY_PULL_RANGE;
    const fy_map *map = &pull->layer->map;
    FY_TRY(is_range ? fy_probe_range(pull->image, roots, map, pull->window, FY_BACK, &pull->fault)
                    : fy_probe(map, pull->window, FY_BACK, &pull->fault));
    if (is_range && pull->layer->checksums && !pull->fault.kind)
        FY_TRY(fy_forgive_edges(pull->image, pull->window, true, &pull->fault));
    if (!pull->fault.kind)
        FY_TRY(fy_download(pull));
    if (!pull->fault.kind)
        FY_TRY(fy_relink(pull, roots));
    return came_back(pull) ? fy_refresh_twin(pull->image, pull->window) : FERRY_OK;
}

static ferry_status try_pull(ferry_mirror *mirror, fy_pull *pull)
{
    /* Reading the list of mappings can take longer than all the rest of such a pull. */
    if (pull->kind == FY_PULL_CHANGES && mirror->promises)
        pull->readable = fy_readable_snapshot();
    const ferry_status status =
        (pull->kind == FY_PULL_CHANGES ? pull_changes : pull_all)(pull, &mirror->roots);
    fy_readable_free(pull->readable);
    fy_arena_free(&pull->patch.arena);
    return status;
}

ferry_status fy_pull_window(ferry_mirror *mirror, fy_pull_kind kind, fy_layer *layer,
                            fy_window window)
{
    fy_image *image = &mirror->image;
    const fy_pull fresh = {kind,
                           image,
                           layer,
                           window,
                           .patch.checksums = layer->checksums,
                           .suspicion = fy_suspicion_for(image)};
    const bool is_wary = mirror->may_hold_unlinked && fy_pull_is_whole(kind);
    const bool overwrites = kind == FY_PULL_OVERWRITING;
    fy_pull pull = fresh;
    if (is_wary && overwrites) /* what the host has changed may be another block by now */
        pull.kind = FY_PULL_ALL;
    FY_TRY(try_pull(mirror, &pull));

    if (is_wary && pull.fault.kind >= FY_UNREADABLE && pull.fault.kind <= FY_HOST_EDITED) {
        bool any_left = false;
        FY_TRY(fy_let_leave_late(image, &mirror->roots,
                                 overwrites ? FY_IF_REUSED : FY_IF_ALL_ELSE_IS_UNCHANGED,
                                 pull.fault.kind, &any_left));
        if (any_left || overwrites) {
            pull = fresh;
            FY_TRY(try_pull(mirror, &pull));
        }
    }
    if (came_back(&pull)) {
        mirror->may_hold_unlinked =
            !pull.found_unlinked &&
            (mirror->may_hold_unlinked || pull.patch.has_values || pull.patch.suspects);
        mirror->must_check_results |= kind != FY_PULL_RANGE && mirror->may_hold_unlinked &&
                                      (pull.patch.has_values || pull.patch.suspects);
        FY_TRY(fy_renew_promises(mirror, mirror->promises != NULL));
    }
    return fy_explain(&pull.fault, &mirror->roots, image);
}

static ferry_status pull_everything(ferry_mirror *mirror, fy_pull_kind kind)
{
    FY_TRY(fy_require_current(mirror));
    if (kind == FY_PULL_CHANGES && !mirror->tracks_changes)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "ferry_pull_changes needs a mirror that was sent with "
                       "ferry_send_options.track_changes; call ferry_pull for this one");
    FY_TRY(fy_require_no_capture(mirror->image.device));
    fy_layer *layer = &mirror->image.moving;
    fy_begin_transfer(mirror);
    ferry_status status = fy_check_promises(mirror);
    if (status == FERRY_OK && fy_pull_is_whole(kind)) /* after a ferry_pull_changes */
        status = fy_drop_unlinked_results(mirror);
    if (status == FERRY_OK)
        status = fy_pull_window(mirror, kind, layer, fy_returning(&layer->map));
    if (status == FERRY_OK && fy_pull_is_whole(kind))
        status = fy_drop_unlinked_results(mirror);
    return fy_end_transfer(mirror, status);
}

ferry_status ferry_pull(ferry_mirror *mirror)
{
    return pull_everything(mirror, FY_PULL_ALL);
}

ferry_status ferry_pull_overwriting(ferry_mirror *mirror)
{
    return pull_everything(mirror, FY_PULL_OVERWRITING);
}

ferry_status ferry_pull_changes(ferry_mirror *mirror)
{
    return pull_everything(mirror, FY_PULL_CHANGES);
}
