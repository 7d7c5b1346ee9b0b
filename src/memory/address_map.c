#include "memory/address_map.h"

#include "os/error.h"
#include "os/lock.h"

#include <search.h>

#define LEAF_SIZE (FY_MAP_LEAF_PAGES * sizeof(fy_map_entry))

fy_map_entry *_Atomic fy_map_leaves[FY_MAP_LEAVES];
_Atomic size_t fy_unpaged_slabs;

static fy_slab spare;
static fy_slab spare_and_opaque = {.opaque = true};

static fy_mutex lock = FY_MUTEX_INIT;
static void *unpaged;

static uint64_t page_of(const char *address)
{
    return (uintptr_t)address / FY_SLAB_PAGE;
}

static fy_map_entry *entry_of(uint64_t page)
{
    return &FY_RELAXED(fy_map_leaves[page / FY_MAP_LEAF_PAGES])[page % FY_MAP_LEAF_PAGES];
}

static ferry_status make_leaf(uint64_t index)
{
    if (index >= FY_MAP_LEAVES)
        return fy_fail(FERRY_ERROR_DRIVER, "the driver gave an address of more than %d bits",
                       FY_MAP_ADDRESS_BITS);
    if (atomic_load(&fy_map_leaves[index]))
        return FERRY_OK;
    fy_map_entry *leaf = fy_pages_allocate(LEAF_SIZE);
    if (!leaf)
        return fy_fail_memory(LEAF_SIZE, "the address map");
    fy_map_entry *none = NULL;
    if (!atomic_compare_exchange_strong(&fy_map_leaves[index], &none, leaf))
        fy_pages_free((void *)leaf, LEAF_SIZE);
    return FERRY_OK;
}

ferry_status fy_map_claim(const char *pages, size_t size, bool opaque)
{
    const uint64_t last = page_of(pages + size - 1) / FY_MAP_LEAF_PAGES;
    for (uint64_t index = page_of(pages) / FY_MAP_LEAF_PAGES; index <= last; index++)
        FY_TRY(make_leaf(index));
    fy_map_assign(pages, size, opaque ? &spare_and_opaque : &spare);
    return FERRY_OK;
}

void fy_map_assign(const char *pages, size_t size, fy_slab *slab)
{
    for (uint64_t page = page_of(pages), end = page + size / FY_SLAB_PAGE; page < end; page++)
        atomic_store_explicit(entry_of(page), slab, memory_order_release);
}

/* After a reset, another device may have been given the same pages. */
static void replace(const char *pages, size_t size, const fy_slab *old, fy_slab *new)
{
    for (uint64_t page = page_of(pages), end = page + size / FY_SLAB_PAGE; page < end; page++) {
        fy_map_entry *entry = entry_of(page);
        if (FY_RELAXED(*entry) == old)
            atomic_store_explicit(entry, new, memory_order_relaxed);
    }
}

void fy_map_vacate(const char *pages, size_t size, const fy_slab *slab)
{
    replace(pages, size, slab, FY_RELAXED(slab->opaque) ? &spare_and_opaque : &spare);
}

void fy_map_disclaim(const char *pages, size_t size)
{
    replace(pages, size, &spare, NULL);
    replace(pages, size, &spare_and_opaque, NULL);
}

/* Slabs that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const fy_slab *a = left;
    const fy_slab *b = right;
    return (a->base >= b->base + b->size) - (b->base >= a->base + a->size);
}

fy_slab *fy_find_unpaged(uintptr_t address)
{
    const fy_slab key = {.base = address, .size = 1};
    fy_mutex_lock(&lock);
    fy_slab **found = tfind(&key, &unpaged, compare);
    fy_slab *slab = found ? *found : NULL;
    fy_mutex_unlock(&lock);
    return slab;
}

ferry_status fy_map_add_unpaged(fy_slab *slab)
{
    fy_mutex_lock(&lock);
    while (tdelete(slab, &unpaged, compare)) /* left by a device that was reset */
        fy_unpaged_slabs--;
    const bool added = tsearch(slab, &unpaged, compare) != NULL;
    fy_unpaged_slabs += added;
    fy_mutex_unlock(&lock);
    return added ? FERRY_OK : fy_fail_memory(sizeof *slab, "the address map");
}

void fy_map_remove_unpaged(fy_slab *slab)
{
    fy_mutex_lock(&lock);
    fy_slab **found = tfind(slab, &unpaged, compare);
    if (found && *found == slab) {
        tdelete(slab, &unpaged, compare);
        fy_unpaged_slabs--;
    }
    fy_mutex_unlock(&lock);
}
