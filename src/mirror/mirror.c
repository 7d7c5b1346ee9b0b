/* What the mirror calls share, and those that only look things up. */
#include "mirror/mirror.h"

#include "mirror/diagnose/promises.h"
#include "mirror/trace/site.h"
#include "mirror/transfer/keep.h"
#include "mirror/transfer/place.h"

#include <stdlib.h>

ferry_status fy_require_mirror(const ferry_mirror *mirror)
{
    if (mirror)
        return FERRY_OK;
    fy_fail(FERRY_ERROR_ARGUMENT, "the mirror is NULL");
    return FERRY_ERROR_ARGUMENT;
}

static ferry_status fail_needing_push(void)
{
    return fy_fail(FERRY_ERROR_NEEDS_PUSH,
                   "the mirror's last push failed; call ferry_push again, or release it");
}

ferry_status fy_require_mapped(const ferry_mirror *mirror)
{
    FY_TRY(fy_require_mirror(mirror));
    return mirror->is_mapped ? FERRY_OK : fail_needing_push();
}

ferry_status fy_require_current(const ferry_mirror *mirror)
{
    FY_TRY(fy_require_mirror(mirror));
    return mirror->is_current ? FERRY_OK : fail_needing_push();
}

void fy_begin_transfer(ferry_mirror *mirror)
{
    fy_spin_lock(&mirror->owned.in_use);
    mirror->image.moved = 0;
}

ferry_status fy_end_transfer(ferry_mirror *mirror, ferry_status status)
{
    if (status == FERRY_ERROR_DEVICE_LOST)
        mirror->owned.explain_loss(&mirror->owned);
    fy_spin_unlock(&mirror->owned.in_use);
    return status;
}

ferry_status fy_renew_promises(ferry_mirror *mirror, bool audits)
{
    free(mirror->promises);
    mirror->promises = NULL;
    return audits ? fy_promises_make(&mirror->promises, &mirror->image) : FERRY_OK;
}

void fy_image_free(fy_image *image, const fy_image *spared)
{
    fy_keeping_free(image->unrestored);
    if (image->block)
        fy_pool_give(image->block);
    for (size_t i = 0; i < image->constant_count; i++)
        if (!spared || !fy_has_layer(spared, image->constants[i]))
            fy_layer_free(image->constants[i]);
    free((void *)image->constants);
    fy_map_free(&image->moving.map);
    *image = (fy_image){.device = image->device, .threads = image->threads};
}

/* ---- Addresses ------------------------------------------------------------------------------- */

static char *address_of(const fy_image *image, size_t offset)
{
    return fy_segment_of(image)->address + image->start + offset;
}

static void *fail_outside(const void *address)
{
    fy_fail(FERRY_ERROR_ARGUMENT, "the address %p is not in the mirror", address);
    return NULL;
}

void *ferry_root(const ferry_mirror *mirror)
{
    return ferry_on_device(mirror, mirror ? mirror->roots.address : NULL);
}

void *ferry_on_device(const ferry_mirror *mirror, const void *host_address)
{
    size_t offset = 0;
    if (fy_require_mapped(mirror) != FERRY_OK)
        return NULL;
    if (fy_image_find(&mirror->image, (uintptr_t)host_address, &offset) < FY_EMPTY)
        return fail_outside(host_address);
    return address_of(&mirror->image, offset);
}

void *ferry_on_host(const ferry_mirror *mirror, const void *device_address)
{
    uintptr_t host = 0;
    if (fy_require_mapped(mirror) != FERRY_OK)
        return NULL;
    const fy_image *image = &mirror->image;
    if (fy_image_find_host(image, (uintptr_t)device_address - (uintptr_t)address_of(image, 0),
                           &host) < FY_EMPTY)
        return fail_outside(device_address);
    return (void *)host;
}

void *ferry_target(const ferry_mirror *mirror, const void *host_field)
{
    size_t offset = 0;
    if (fy_require_mapped(mirror) != FERRY_OK)
        return NULL;
    const fy_image *image = &mirror->image;
    if (!fy_image_has(image, (uintptr_t)host_field, FY_WORD, &offset))
        return fail_outside(host_field);
    const fy_map *map = &fy_layer_at(image, offset)->map;
    const fy_special *special = fy_special_at(map, offset);
    if (special && fy_site_owns_memory(special->site) && special->value)
        return address_of(image, special->place);

    const bool is_link = special ? special->is_link : fy_plane_has(map, FERRY_LINKS_, offset);
    const void *target = is_link ? ferry_walk_target_(host_field) : NULL;
    if (target)
        return ferry_on_device(mirror, target);
    fy_fail(FERRY_ERROR_ARGUMENT,
            is_link || (special && fy_site_owns_memory(special->site))
                ? "the field at %p leads nowhere"
                : "the field at %p is not a link, scratch or resident field",
            host_field);
    return NULL;
}

ferry_footprint ferry_mirror_footprint(const ferry_mirror *mirror)
{
    if (fy_require_mirror(mirror) != FERRY_OK)
        return (ferry_footprint){0};
    const fy_image *image = &mirror->image;
    size_t constant = (mirror->lines ? sizeof *mirror->lines : 0) +
                      (image->constant_count ? sizeof(fy_layer *[FY_MOST_CONSTANT_LAYERS]) : 0);
    for (size_t i = 0; i < image->constant_count; i++)
        constant += sizeof(fy_layer) + image->constants[i]->map.table_bytes;
    return (ferry_footprint){.device_bytes = mirror->is_mapped ? fy_image_size(image) : 0,
                             .table_bytes =
                                 sizeof *mirror + image->moving.map.table_bytes + constant,
                             .walk_bytes = mirror->walk_bytes,
                             .moved_bytes = image->moved};
}
