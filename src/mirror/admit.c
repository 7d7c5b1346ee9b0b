/* What is tested before a pointer is followed. */
#include "memory/devices/where.h"
#include "mirror/site.h"
#include "mirror/walker.h"
#include "os/pages.h"

#include <inttypes.h>

/* From this size on, a system call to test a count costs nothing beside the copy. */
#define WORTH_TESTING (16 * FY_MIB)

size_t fy_checked_size(fy_walker *walker, const ferry_site *site, uintptr_t address, int64_t count)
{
    ptrdiff_t size = 0;
    const char *fault = NULL;
    if (count < 0)
        fault = "is negative";
    else if (__builtin_mul_overflow(count, site->size, &size) ||
             address + (size_t)size + FY_LEAF_SPAN < address)
        fault = "overflows the address space";
    else if (address && (size_t)size >= WORTH_TESTING &&
             !fy_pages_mapped(address + (size_t)size - 1, 1))
        fault = "runs past the end of mapped memory";

    if (fault)
        fy_walker_fail(
            walker, fy_fail_at(site, site->field ? FERRY_ERROR_DESCRIPTION : FERRY_ERROR_ARGUMENT,
                               "has a count of %" PRId64 ", which %s", count, fault));
    else if (site->align > FY_MOST_ALIGNED)
        fy_walker_fail(walker, fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                                          "needs an alignment of %zu, and the limit is %zu",
                                          site->align, FY_MOST_ALIGNED));
    else
        return (size_t)size;
    return 0;
}

/* The drivers are asked once for each huge page, since threads queue up for them. */
static bool is_device_memory(fy_brush *brush, const void *target)
{
    if (fy_is_opaque(target))
        return true;
    fy_directory *known = &brush->marks->layers;
    const uintptr_t page = (uintptr_t)target - (uintptr_t)target % FY_HUGE_PAGE;
    if (fy_table_region(fy_directory_table(known), page, FY_LAYER_ON_HOST))
        return false;
    if (fy_is_driver_device_memory(target))
        return true;
    if (!fy_directory_region(known, &brush->temporary, page, FY_LAYER_ON_HOST))
        fy_first_error_keep(&brush->marks->error, FERRY_ERROR_HOST_MEMORY);
    return false;
}

bool fy_check_on_host(fy_walker *walker, const ferry_site *site, const void *target)
{
    if (!is_device_memory(&walker->brush, target))
        return true;
    fy_walker_fail(walker, fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                                      "points into device memory (%p); a pointer that is "
                                      "already the device's takes FERRY_KEEP",
                                      target));
    return false;
}

void fy_refuse_local(fy_walker *walker, const ferry_site *site)
{
    fy_walker_fail(walker, fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                                      "names part of a local copy, which is gone once the body "
                                      "returns; name the original"));
}

int ferry_walk_admit_(ferry_walk *walk, const ferry_site *site, const void *target, int64_t count)
{
    fy_walker *walker = (fy_walker *)walk;
    if (!target || count == 0)
        return true;
    const size_t size = fy_checked_size(walker, site, (uintptr_t)target, count);
    if (size == 0 || !fy_check_on_host(walker, site, target))
        return false;
    if (!walker->team->observer)
        walker->row.array = (fy_span){(uintptr_t)target, (uintptr_t)target + size, 1};
    return true;
}
