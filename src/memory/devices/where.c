#include "memory/devices/where.h"

#include "backend/registry/registry.h"
#include "memory/devices/device.h"
#include "memory/pools/address_map.h"

const char *fy_kind_name(ferry_memory_kind kind)
{
    static const char *const names[] = {[FERRY_MEMORY_UNKNOWN] = "freed or unknown memory",
                                        [FERRY_MEMORY_HOST] = "host memory",
                                        [FERRY_MEMORY_PINNED] = "pinned memory",
                                        [FERRY_MEMORY_DEVICE] = "device memory",
                                        [FERRY_MEMORY_MANAGED] = "managed memory"};
    return names[kind];
}

const fy_backend *fy_locate_foreign(const void *address, fy_foreign *found)
{
    for (const fy_backend *const *backend = fy_backends; *backend; backend++)
        if ((*backend)->locate && (*backend)->locate(address, found))
            return *backend;
    return NULL;
}

bool fy_is_opaque(const void *address)
{
    const fy_slab *slab = fy_slab_at((uintptr_t)address);
    return slab && FY_RELAXED(slab->opaque);
}

bool fy_is_driver_device_memory(const void *address)
{
    fy_foreign found;
    return fy_locate_foreign(address, &found) && found.kind == FERRY_MEMORY_DEVICE;
}

__attribute__((noinline)) static ferry_place where_foreign(const void *address)
{
    fy_foreign found;
    const fy_backend *backend = address ? fy_locate_foreign(address, &found) : NULL;
    if (backend)
        return (ferry_place){found.kind, fy_device_on(backend, found.index), found.base,
                             found.size};
    const bool readable = fy_byte_readable(address);
    return (ferry_place){.kind = readable ? FERRY_MEMORY_HOST : FERRY_MEMORY_UNKNOWN};
}

static bool is_revoked(const fy_slab *slab)
{
    return FY_RELAXED(fy_revoked_drivers) > 0 && fy_device_is_revoked(FY_RELAXED(slab->device));
}

ferry_place ferry_where(const volatile void *pointer)
{
    const uintptr_t address = (uintptr_t)pointer;
    fy_slab *slab = fy_slab_at(address);
    if (!slab || is_revoked(slab))
        return where_foreign((const void *)address);
    size_t within = 0;
    const fy_record *record = fy_slab_record(slab, address, &within);
    const size_t size = record ? FY_RELAXED(record->size) : FY_NOT_LIVE;
    if (size == FY_NOT_LIVE || within >= fy_max(size, 1))
        return (ferry_place){.kind = FERRY_MEMORY_UNKNOWN};
    return (ferry_place){FY_RELAXED(slab->kind), FY_RELAXED(slab->device),
                         (void *)(address - within), size};
}
