/* The calls that allocate, free and account for blocks. */
#include "memory/devices/device.h"
#include "memory/devices/where.h"
#include "memory/pools/address_map.h"
#include "os/error.h"

#include <inttypes.h>

static fy_pool *pool_of(ferry_device *device, ferry_memory_kind kind)
{
    if (!fy_require_device(device))
        return NULL;
    if (kind == FERRY_MEMORY_DEVICE || kind == FERRY_MEMORY_PINNED)
        return device->pools[kind == FERRY_MEMORY_PINNED ? FY_SEGMENT_PINNED : FY_SEGMENT_DEVICE];
    fy_fail(FERRY_ERROR_ARGUMENT, "a device has only device and pinned memory");
    return NULL;
}

void *ferry_alloc_(ferry_device *device, ferry_memory_kind kind, size_t element_size, int64_t count,
                   const char *file, int line)
{
    fy_pool *pool = pool_of(device, kind);
    if (!pool)
        return NULL;
    ptrdiff_t size = 0;
    if (count < 0 || __builtin_mul_overflow(count, element_size, &size)) {
        fy_fail(FERRY_ERROR_ARGUMENT, "the count of %" PRId64 " at %s:%d %s", count, file, line,
                count < 0 ? "is negative" : "overflows the address space");
        return NULL;
    }
    if (device->driver->backend->check(device->driver) != FERRY_OK)
        return NULL;
    const fy_record *record = fy_pool_take(pool, (size_t)size, (fy_origin){file, line, false});
    return record ? fy_record_address(record) : NULL;
}

__attribute__((cold)) static ferry_status fail_freed(const void *block)
{
    return fy_fail(
        FERRY_ERROR_ARGUMENT,
        "%p cannot be freed: it is not a live block, so it was freed already or never allocated",
        block);
}

__attribute__((cold)) static ferry_status refuse_free(const void *block, const fy_slab *slab,
                                                      const fy_record *record, size_t within)
{
    if (!slab)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "%p cannot be freed: it is %s, and not a live block from ferry_alloc or "
                       "ferry_alloc_pinned",
                       block, fy_kind_name(ferry_where(block).kind));
    if (!record || record->size == FY_NOT_LIVE)
        return fail_freed(block);
    if (record->is_mirror)
        return fy_fail(
            FERRY_ERROR_ARGUMENT,
            "%p cannot be freed: it is in the mirror from %s:%d, which ferry_release frees", block,
            record->file, record->line);
    return fy_fail(FERRY_ERROR_ARGUMENT,
                   "%p cannot be freed: it is %zu bytes inside the block from %s:%d", block, within,
                   record->file, record->line);
}

ferry_status ferry_free(const volatile void *block)
{
    const uintptr_t address = (uintptr_t)block;
    if (!address)
        return FERRY_OK;
    size_t within = 0;
    fy_slab *slab = fy_slab_at(address);
    fy_record *record = slab ? fy_slab_record(slab, address, &within) : NULL;
    if (!record || within != 0 || FY_RELAXED(record->size) == FY_NOT_LIVE || record->is_mirror)
        return refuse_free((const void *)address, slab, record, within);
    FY_TRY(fy_require_no_capture(FY_RELAXED(slab->device)));
    return fy_pool_give(record) ? FERRY_OK : fail_freed((const void *)address);
}

ferry_usage ferry_device_usage(ferry_device *device, ferry_memory_kind kind)
{
    fy_pool *pool = pool_of(device, kind);
    return pool ? fy_pool_usage(pool) : (ferry_usage){0};
}
