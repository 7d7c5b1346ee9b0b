#include "memory/devices/range.h"

#include "memory/devices/porter.h"
#include "memory/devices/where.h"
#include "memory/pools/address_map.h"
#include "os/error.h"

static ferry_status find_in_slab(fy_range *range, fy_slab *slab, size_t size, const char *role)
{
    size_t within = 0;
    const fy_record *record = fy_slab_record(slab, (uintptr_t)range->address, &within);
    const size_t block_size = record ? FY_RELAXED(record->size) : FY_NOT_LIVE;
    if (block_size == FY_NOT_LIVE)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "the %s %p is in no live block: it was freed, or is past a block's end",
                       role, (void *)range->address);
    if (within > block_size || size > block_size - within)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "the %s is out of bounds: %zu bytes at offset %zu run past the end of the "
                       "%zu-byte %s from %s:%d",
                       role, size, within, block_size, record->is_mirror ? "mirror" : "block",
                       record->file, record->line);
    range->on_device = FY_RELAXED(slab->kind) == FERRY_MEMORY_DEVICE;
    range->pinned = !range->on_device;
    range->device = FY_RELAXED(slab->device);
    range->segment = *slab->segment;
    range->offset = (size_t)(range->address - slab->segment->address);
    return FERRY_OK;
}

/* Managed memory is left to the driver, as device memory is. */
static ferry_status find_foreign(fy_range *range, size_t size, const char *role)
{
    fy_foreign found;
    const fy_backend *backend = fy_locate_foreign(range->address, &found);
    if (backend && found.kind == FERRY_MEMORY_UNKNOWN && !fy_byte_readable(range->address))
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "the %s %p is not host memory, and without unified addressing ferry copies "
                       "only the device memory that it allocated",
                       role, (void *)range->address);
    if (!backend || found.kind == FERRY_MEMORY_UNKNOWN || found.kind == FERRY_MEMORY_HOST)
        return FERRY_OK;
    const size_t within = (size_t)(range->address - found.base);
    if (found.base && size > found.size - within)
        return fy_fail(
            FERRY_ERROR_ARGUMENT,
            "the %s is out of bounds: %zu bytes at offset %zu run past the end of %zu bytes of %s",
            role, size, within, found.size, fy_kind_name(found.kind));
    range->pinned = found.kind == FERRY_MEMORY_PINNED;
    range->on_device = !range->pinned;
    range->segment = (fy_segment){.kind = FY_SEGMENT_DEVICE,
                                  .size = size,
                                  .address = range->address,
                                  .native = (uintptr_t)range->address};
    range->backend = backend;
    range->index = found.index < 0 ? 0 : found.index;
    return FERRY_OK;
}

ferry_status fy_range_find(fy_range *range, const void *address, size_t size, const char *role)
{
    *range = (fy_range){.address = (char *)address};
    if (!address)
        return fy_fail(FERRY_ERROR_ARGUMENT, "the %s is NULL", role);
    if (size > PTRDIFF_MAX || (uintptr_t)address + size < size)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "the size, %zu, is negative or overflows the address space", size);
    fy_slab *slab = fy_slab_at((uintptr_t)address);
    return slab ? find_in_slab(range, slab, size, role) : find_foreign(range, size, role);
}

ferry_status fy_range_probe(const fy_range *range, size_t size, const char *role)
{
    if (range->on_device || range->pinned ||
        (fy_byte_readable(range->address) && fy_byte_readable(range->address + size - 1)))
        return FERRY_OK;
    return fy_fail(FERRY_ERROR_ARGUMENT,
                   "the %s, %zu bytes at %p, is neither in a live block nor all host memory: it "
                   "was freed, or is out of bounds",
                   role, size, (void *)range->address);
}

ferry_status fy_range_attend(fy_range *range, ferry_device *other)
{
    if (!range->backend)
        return FERRY_OK;
    if (other && other->driver->backend == range->backend &&
        (range->pinned || other->driver->index == range->index)) {
        range->device = other;
        return FERRY_OK;
    }
    range->device = fy_porter_hire(range->backend, range->index);
    range->has_porter = range->device != NULL;
    return range->device ? FERRY_OK : ferry_last_status();
}

void fy_range_release(fy_range *range)
{
    if (range->has_porter)
        fy_porter_dismiss(range->device);
}
