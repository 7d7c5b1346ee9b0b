/* The calls that make a mirror, bring it up to date, and free it. */
#include "mirror/diagnose/explain.h"
#include "mirror/diagnose/loss.h"
#include "mirror/layers.h"
#include "mirror/outside.h"
#include "mirror/trace/site.h"
#include "mirror/transfer/guard.h"
#include "mirror/transfer/leave.h"
#include "mirror/transfer/place.h"
#include "mirror/transfer/upload.h"
#include "mirror/walk.h"
#include "os/environment.h"
#include "os/parallel.h"

#include <stdlib.h>

static void list_block(ferry_mirror *mirror)
{
    const fy_record *block = mirror->image.block;
    mirror->owned.address = block ? fy_record_address(block) : NULL;
    mirror->owned.size = block ? FY_RELAXED(block->size) : 0;
}

static ferry_status share_outside_blocks(const fy_image *image, const fy_image *old)
{
    for (size_t i = 0; i <= image->constant_count; i++)
        if (!fy_has_layer(old, fy_nth_layer(image, i)))
            FY_TRY(fy_share_outside_blocks(image, &fy_nth_layer(image, i)->map, FY_EVERYWHERE));
    return FERRY_OK;
}

/* Until the new image has a block the old one stays whole, so a push that is refused loses none of
 * what the device keeps. */
static ferry_status replace_image(ferry_mirror *mirror, bool audits, fy_fault *fault)
{
    fy_walk walk;
    fy_image *old = &mirror->image;
    const ferry_status walked = fy_walk_mirror(&walk, mirror, audits);
    mirror->walk_bytes = walk.bytes;
    FY_TRY(walked);
    ferry_status status = share_outside_blocks(&walk.image, old);
    if (status == FERRY_OK && walk.lines.count > 0 && !mirror->lines &&
        !(mirror->lines = calloc(1, sizeof *mirror->lines)))
        status = fy_fail_memory(sizeof *mirror->lines, "side tables");
    if (status == FERRY_OK)
        status =
            fy_succeed(&walk.image, old, (fy_origin){mirror->owned.file, mirror->owned.line, true},
                       mirror->tracks_changes, fault);
    if (!walk.image.block) {
        fy_image_free(&walk.image, old);
        return status;
    }
    fy_image_free(old, &walk.image);
    mirror->image = walk.image;
    /* Constants that may not have arrived cannot stay. */
    mirror->constants = status == FERRY_OK ? walk.constants : (fy_targets){0};
    if (mirror->lines)
        *mirror->lines = walk.lines;
    if (mirror->lines && fault->kind == FY_ENTANGLED)
        fy_untangle_slot(mirror->lines, &mirror->image, fault->address);
    mirror->is_mapped = status == FERRY_ERROR_DEVICE_LOST; /* so that the loss can be explained */
    return status;
}

static ferry_status push(ferry_mirror *mirror)
{
    const bool audits = fy_is_switched_on("FERRY_AUDIT", false);
    FY_TRY(fy_check_promises(mirror));
    fy_renew_promises(mirror, false);
    mirror->is_mapped = mirror->is_current = false;
    mirror->may_hold_unlinked = mirror->must_check_results = false;
    fy_fault fault = {0};
    FY_TRY(replace_image(mirror, audits, &fault));
    /* Each round leaves fewer layers. */
    for (size_t round = 0; fault.kind == FY_ENTANGLED && round < FY_MOST_CONSTANT_LAYERS; round++) {
        fault = (fy_fault){0};
        FY_TRY(replace_image(mirror, audits, &fault));
    }
    FY_TRY(fy_explain(&fault, &mirror->roots, &mirror->image));
    FY_TRY(fy_renew_promises(mirror, audits));
    mirror->is_mapped = mirror->is_current = true;
    return FERRY_OK;
}

ferry_status ferry_push(ferry_mirror *mirror)
{
    FY_TRY(fy_require_mirror(mirror));
    FY_TRY(fy_require_no_capture(mirror->image.device));
    fy_begin_transfer(mirror);
    const ferry_status status = push(mirror);
    list_block(mirror);
    return fy_end_transfer(mirror, status);
}

static ferry_status try_push_values(fy_image *image, fy_fault *fault)
{
    const fy_map *map = &image->moving.map;
    *fault = (fy_fault){0};
    FY_TRY(fy_probe(map, (fy_window){map->results_end, map->end}, FY_UP, fault));
    if (fault->kind)
        return FERRY_OK;
    FY_TRY(fy_share_outside_blocks(image, map, FY_EVERYWHERE));
    return fy_upload_values(image, fault);
}

static ferry_status push_values(ferry_mirror *mirror)
{
    fy_image *image = &mirror->image;
    const fy_map *map = &image->moving.map;
    const bool audits = mirror->promises != NULL;
    fy_fault fault;
    FY_TRY(fy_check_promises(mirror));
    mirror->is_current = false;
    FY_TRY(try_push_values(image, &fault));

    bool any_left = false;
    mirror->is_mapped = !fault.kind;
    if (fault.kind && mirror->may_hold_unlinked)
        FY_TRY(fy_let_leave_late(image, &mirror->roots, FY_ALWAYS, fault.kind, &any_left));
    if (any_left)
        FY_TRY(try_push_values(image, &fault));
    if (any_left && !fault.kind)
        fy_check_links(image, map, (fy_window){map->begin, map->end}, &fault);
    FY_TRY(fy_pardon_stale_links(image, &mirror->roots, FY_EVERYWHERE, &fault));
    /* The checksums are now of the bad links, and would let them pass a second time. */
    mirror->is_mapped = !fault.kind;
    FY_TRY(fy_explain(&fault, &mirror->roots, image));
    FY_TRY(fy_renew_promises(mirror, audits));
    image->has_pushed_range = false;
    mirror->is_current = true;
    return FERRY_OK;
}

ferry_status ferry_push_values(ferry_mirror *mirror)
{
    FY_TRY(fy_require_mapped(mirror));
    FY_TRY(fy_require_no_capture(mirror->image.device));
    fy_begin_transfer(mirror);
    return fy_end_transfer(mirror, push_values(mirror));
}

/* ---- Sending and releasing ------------------------------------------------------------------- */

static void destroy(fy_owned *owned)
{
    ferry_mirror *mirror = (ferry_mirror *)owned;
    fy_device_disown(mirror->image.device, owned);
    fy_image_free(&mirror->image, NULL);
    free(mirror->lines);
    free(mirror->promises);
    free(mirror);
}

static bool explain_loss(const fy_owned *owned)
{
    const ferry_mirror *mirror = (const ferry_mirror *)owned;
    return mirror->is_mapped &&
           fy_explain_loss(&mirror->image, &mirror->roots, owned->file, owned->line);
}

ferry_status ferry_release(ferry_mirror *mirror)
{
    if (!mirror)
        return FERRY_OK;
    FY_TRY(fy_require_no_capture(mirror->image.device));
    destroy(&mirror->owned);
    return FERRY_OK;
}

static ferry_status check_send(const ferry_device *device, const fy_roots *roots, int threads)
{
    if (!fy_require_device(device))
        return FERRY_ERROR_ARGUMENT;
    if (!roots->address)
        return fy_fail_at(&roots->site, FERRY_ERROR_ARGUMENT, "is NULL");
    if (threads < 0)
        return fy_fail(FERRY_ERROR_ARGUMENT, "options.threads is %d, which is negative", threads);
    return FERRY_OK;
}

static ferry_mirror *send(ferry_device *device, fy_roots all, const ferry_send_options *options,
                          size_t options_size, const char *file, int line)
{
    ferry_send_options chosen = {0};
    if (options)
        memcpy(&chosen, options, fy_min(options_size, sizeof chosen));
    all.context = chosen.context;
    all.site.kind = all.count == 1 ? FERRY_SITE_ONE : FERRY_SITE_MANY;
    if (check_send(device, &all, chosen.threads) != FERRY_OK)
        return NULL;
    ferry_mirror *mirror = malloc(sizeof *mirror);
    if (!mirror) {
        fy_fail_memory(sizeof *mirror, "a mirror's record");
        return NULL;
    }
    *mirror = (ferry_mirror){
        .owned = {.release = destroy, .explain_loss = explain_loss, .file = file, .line = line},
        .roots = all,
        .image = {.device = device, .threads = fy_thread_count(chosen.threads)},
        .tracks_changes = chosen.track_changes != 0};
    fy_device_own(device, &mirror->owned);
    if (ferry_push(mirror) == FERRY_OK)
        return mirror;
    destroy(&mirror->owned);
    return NULL;
}

ferry_mirror *ferry_send_many_(ferry_device *device, const void *roots, const ferry_site *site,
                               int64_t count, const ferry_send_options *options,
                               size_t options_size, const char *file, int line)
{
    return send(device, (fy_roots){*site, roots, .count = count}, options, options_size, file,
                line);
}

ferry_mirror *ferry_send_adapted_(ferry_device *device, const void *root, const ferry_site *site,
                                  const ferry_send_options *options, size_t options_size,
                                  const void *adapter, const char *file, int line)
{
    return send(device, (fy_roots){*site, root, 1, .adapter = adapter}, options, options_size, file,
                line);
}

ferry_mirror *ferry_send_one_(ferry_device *device, const void *root, const ferry_site *site,
                              const char *file, int line)
{
    return ferry_send_many_(device, root, site, 1, NULL, 0, file, line);
}
