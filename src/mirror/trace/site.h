/* Lines of descriptions, and their names in errors. */
#ifndef FY_SITE_H
#define FY_SITE_H

#include "mirror/loops/words.h"

#include <ferry.h>

static inline bool fy_site_is_followed(const ferry_site *site)
{
    return site->kind <= FERRY_SITE_STRING;
}

/* Whether the host's word is a link: one that is followed, or a FERRY_INSIDE. */
static inline bool fy_site_is_link(const ferry_site *site)
{
    return site->kind <= FERRY_SITE_INSIDE;
}

static inline bool fy_site_has_slot(const ferry_site *site)
{
    return site->kind <= FERRY_SITE_RESIDENT;
}

static inline bool fy_site_includes(const ferry_site *site)
{
    return site->kind == FERRY_SITE_INCLUDE || site->kind == FERRY_SITE_INCLUDE_BYTES;
}

static inline bool fy_site_owns_memory(const ferry_site *site)
{
    return site->kind == FERRY_SITE_SCRATCH || site->kind == FERRY_SITE_RESIDENT;
}

/* An array of this size is noted and not marked, and may start on FY_LARGE_ALIGN. */
#define FY_LARGE_SIZE (4 * FY_KIB)
#define FY_LARGE_ALIGN ((size_t)256)
#define FY_MOST_ALIGNED ((size_t)4096)

/* The bytes of `count` elements, or SIZE_MAX for a count that cannot be. */
static inline size_t fy_size_of(const ferry_site *site, int64_t count)
{
    ptrdiff_t size = 0;
    return count < 0 || __builtin_mul_overflow(count, site->size, &size) ? SIZE_MAX : (size_t)size;
}

/* Fails if so many elements cannot lie at `address`, which is 0 for the device's own. */
ferry_status fy_check_size(const ferry_site *site, uintptr_t address, int64_t count);

/* Kernels often load arrays as vectors, and cast bytes to anything, so those keep more than their
 * type's alignment if they have it on the host. */
static inline size_t fy_alignment_to_keep(const ferry_site *site, uintptr_t address, size_t size)
{
    size_t align = site->align;
    const size_t fits = (size_t)1 << fy_highest(size);
    if (site->kind == FERRY_SITE_ARRAY)
        align = fy_max(align, fy_min(fits, 16));
    else if (site->kind == FERRY_SITE_BYTES || site->kind == FERRY_SITE_INCLUDE_BYTES)
        align = fy_min(fits, FY_LARGE_ALIGN);
    return fy_min(align, address & (0 - address));
}

/* The type whose description has the line. */
const char *fy_site_type(const ferry_site *site);

/* "FERRY_ONE(n->next) in type node (list.c:12)" */
typedef struct fy_site_name {
    char text[384];
} fy_site_name;

fy_site_name fy_name_site(const ferry_site *site);

/* Fails with the site's name, a space, and the rest. */
__attribute__((cold, format(printf, 3, 4))) ferry_status
fy_fail_at(const ferry_site *site, ferry_status status, const char *format, ...);

#endif
