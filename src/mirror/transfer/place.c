#include "mirror/transfer/place.h"

#include "mirror/transfer/keep.h"

/* Where links are offsets into the block, a lead keeps them from being 0. */
static size_t lead_of(const fy_image *image)
{
    return fy_driver_of(image)->offset_links ? FY_LARGE_ALIGN : 0;
}

static size_t align_of(const fy_image *image)
{
    size_t align = 1;
    for (size_t i = 0; i <= image->constant_count; i++)
        align = fy_max(align, fy_nth_layer(image, i)->map.align);
    return align;
}

size_t fy_image_size(const fy_image *image)
{
    const fy_map *map = &image->moving.map;
    return lead_of(image) + (image->twin ? image->twin + fy_twin_size(map) : map->limit);
}

/* Room for the rest to grow in, so that the constants can stay. It doubles each time it runs out.
 */
static size_t slack_of(const fy_image *image, size_t size)
{
    const size_t constant = image->moving.map.origin;
    return image->constant_count && size < SIZE_MAX / 4
               ? fy_max(fy_max(size - constant, constant / 16), 64 * FY_KIB)
               : 0;
}

static void locate(fy_image *image, fy_record *block)
{
    const fy_location place = fy_location_in(block);
    const uintptr_t native = (uintptr_t)place.segment->native + place.offset;
    const size_t skipped = fy_round_up(native + lead_of(image), align_of(image)) - native;
    image->block = block;
    image->start = place.offset + skipped;
    image->link_base = fy_driver_of(image)->offset_links ? skipped : native + skipped;
}

static fy_record *take_block(const fy_image *image, size_t size, fy_origin origin)
{
    fy_pool *pool = image->device->pools[FY_SEGMENT_DEVICE];
    const size_t slack = slack_of(image, size);
    fy_record *block = slack ? fy_pool_take(pool, size + slack, origin) : NULL;
    if (!block && !(block = fy_pool_take(pool, size, origin)) && image->twin)
        fy_fail(ferry_last_status(),
                "%s; %zu bytes of that are the second copy that track_changes asks for",
                ferry_last_error(), fy_twin_size(&image->moving.map));
    return block;
}

/* The old block stays if it fits, so addresses stay when the shape does. */
static ferry_status place(fy_image *next, fy_image *old, fy_keeping *keeping, fy_origin origin)
{
    const size_t size = fy_image_size(next) + align_of(next) - FY_LARGE_ALIGN;
    fy_record *block = old->block;
    const bool has_room = block && next->constant_count && size <= FY_RELAXED(block->size) &&
                          FY_RELAXED(block->size) / 8 <= size + slack_of(next, size);
    fy_image trial = *next;
    if (has_room || (block && !next->constant_count && fy_pool_resize(block, size))) {
        locate(&trial, block);
        if (trial.start != old->start)
            FY_TRY(fy_save_constants(keeping, next, old));
        FY_TRY(fy_save_kept(keeping, old,
                            keeping->any_moves || trial.start != old->start ||
                                (old->twin && fy_twin_of(&trial, 0) != fy_twin_of(old, 0))));
        old->block = NULL;
        *next = trial;
        return FERRY_OK;
    }

    FY_TRY(fy_save_constants(keeping, next, old));
    if (block)
        FY_TRY(fy_save_kept(keeping, old, false));
    /* With nothing to keep, the old block makes room for the new. */
    if (block && keeping->count == 0) {
        fy_pool_give(block);
        old->block = NULL;
    }
    if (!(block = take_block(next, size, origin)))
        return ferry_last_status();
    keeping->saved = old->block;
    old->block = NULL;
    locate(next, block);
    return FERRY_OK;
}

static ferry_status upload_moving(fy_image *image, const fy_keeping *keeping, fy_upload_kind kind,
                                  fy_fault *fault)
{
    const fy_map *map = &image->moving.map;
    fy_upload upload = {kind,
                        &image->moving,
                        {map->results_end, map->end},
                        keeping->carried,
                        keeping->carried_count};
    FY_TRY(fy_upload_window(image, &upload, fault));
    FY_TRY(fy_refresh_twin(image, upload.window));

    /* Results that were kept may have changes that no pull has fetched yet. */
    upload = (fy_upload){
        FY_TO_TWIN, &image->moving, {SIZE_MAX, 0}, keeping->twin_carried, keeping->carried_count};
    for (size_t i = 0; image->twin && i < keeping->carried_count; i++) {
        const fy_carried *kept = &keeping->carried[i];
        if (memcmp(kept->bytes, keeping->twin_carried[i].bytes, kept->size) != 0)
            upload.window = (fy_window){fy_min(upload.window.begin, kept->offset),
                                        fy_max(upload.window.end, kept->offset + kept->size)};
    }
    return upload.window.end ? fy_upload_window(image, &upload, &(fy_fault){0}) : FERRY_OK;
}

static void zero_scratch(fy_commands *commands)
{
    for (size_t i = 0; i <= commands->image->constant_count; i++) {
        const fy_map *map = &fy_nth_layer(commands->image, i)->map;
        fy_command_zero(commands, map->scratch, map->limit - map->scratch);
    }
}

static ferry_status fill(fy_image *image, const fy_image *old, fy_keeping *keeping, fy_fault *fault)
{
    fy_commands commands = {.image = image};
    fy_restore_kept(keeping, &commands);
    zero_scratch(&commands);
    FY_TRY(fy_commands_end(&commands));
    for (size_t i = 0; i < image->constant_count; i++) {
        fy_layer *layer = image->constants[i];
        const fy_upload upload = {
            FY_AFTER_WALK, layer, {layer->map.begin, layer->map.end}, NULL, 0};
        if (keeping->constants[i])
            FY_TRY(fy_restore_constants(keeping, image, i));
        else if (!fy_has_layer(old, layer))
            FY_TRY(fy_upload_window(image, &upload, fault));
    }
    return upload_moving(image, keeping, FY_AFTER_WALK, fault);
}

static ferry_status end_upload(fy_image *image, fy_keeping *keeping, ferry_status status)
{
    if (status == FERRY_OK)
        fy_keeping_free(keeping);
    else
        image->unrestored = keeping;
    return status;
}

ferry_status fy_succeed(fy_image *next, fy_image *old, fy_origin origin, bool tracks_changes,
                        fy_fault *fault)
{
    const fy_map *map = &next->moving.map;
    if (tracks_changes) /* the comparison runs on to a round size */
        next->twin =
            fy_round_up(fy_max(map->limit, map->begin + fy_twin_size(map)), FY_LARGE_ALIGN);

    FY_TRY(fy_finish_restoring(old));
    fy_keeping *keeping = NULL;
    ferry_status status = fy_plan_keeping(&keeping, next, old);
    if (status == FERRY_OK)
        status = place(next, old, keeping, origin);
    if (status != FERRY_OK) {
        fy_keeping_free(keeping);
        return status;
    }
    next->moved = old->moved;
    return end_upload(next, keeping, fill(next, old, keeping, fault));
}

ferry_status fy_upload_values(fy_image *image, fy_fault *fault)
{
    FY_TRY(fy_finish_restoring(image));
    fy_keeping *keeping = NULL;
    ferry_status status = fy_plan_keeping(&keeping, image, image);
    if (status == FERRY_OK)
        status = fy_save_kept(keeping, image, false);
    if (status != FERRY_OK) {
        fy_keeping_free(keeping);
        return status;
    }
    return end_upload(image, keeping, upload_moving(image, keeping, FY_VALUES, fault));
}
