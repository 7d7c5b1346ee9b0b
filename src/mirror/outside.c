#include "mirror/outside.h"

#include "memory/pools/address_map.h"
#include "mirror/trace/site.h"
#include "mirror/transfer/chunk.h"

/* What the device will see in a slot that is not translated, or 0. */
static uintptr_t plain_value(const fy_special *special)
{
    if (special->site->kind == FERRY_SITE_KEEP)
        return fy_load((const void *)special->slot);
    return special->site->kind == FERRY_SITE_SET ? special->value : 0;
}

/* Returns why the driver's kernels cannot follow a pointer into the slab, or NULL. */
static const char *share(const fy_driver *driver, const fy_slab *slab)
{
    const fy_driver *owner = FY_RELAXED(slab->device)->driver;
    if (driver->offset_links)
        return "a link is an offset into its own mirror; send both as one, use FERRY_SCRATCH, or "
               "give the kernel the block as an argument";
    if (!fy_share_context(driver, owner))
        return "kernels cannot reach another device's memory";
    if (!driver->backend->share(slab->segment))
        return "kernels can follow a pointer only into shared virtual memory, which that block is "
               "not";
    return NULL;
}

ferry_status fy_share_outside_blocks(const fy_image *image, const fy_map *map, fy_window window)
{
    const fy_driver *driver = fy_driver_of(image);
    if (!driver->offset_links && !driver->backend->share)
        return FERRY_OK;
    FY_EACH_SPECIAL (special, map, window) {
        size_t within = 0;
        const fy_record *block = fy_live_block_at(plain_value(special), &within);
        const char *obstacle = block ? share(driver, block->slab) : NULL;
        if (obstacle)
            return fy_fail_at(special->site, FERRY_ERROR_DESCRIPTION,
                              "points into the %s from %s:%d, but on %s %s",
                              block->is_mirror ? "mirror" : "block", block->file, block->line,
                              driver->name, obstacle);
    }
    return FERRY_OK;
}
