#include "memory/pools/address_map.h"

#include "os/error.h"
#include "os/lock.h"
#include "os/thread.h"

#include <search.h>

#define LEAF_SIZE (FY_MAP_LEAF_PAGES * sizeof(fy_map_entry))

fy_map_entry *_Atomic fy_map_leaves[FY_MAP_LEAVES];
_Atomic size_t fy_unpaged_slabs;

static fy_slab spare;
static fy_slab spare_and_opaque = {.opaque = true};

static fy_mutex lock = FY_MUTEX_INIT;
static void *unpaged;
static size_t claims;
static struct {
    size_t first, end;
} leaves_made = {FY_MAP_LEAVES, 0};

static void lock_map(void)
{
    fy_mutex_lock(&lock);
}

static void unlock_map(void)
{
    fy_mutex_unlock(&lock);
}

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
    leaves_made.first = fy_min(leaves_made.first, (size_t)index);
    leaves_made.end = fy_max(leaves_made.end, (size_t)index + 1);
    fy_map_entry *leaf = fy_pages_allocate(LEAF_SIZE);
    atomic_store(&fy_map_leaves[index], leaf);
    return leaf ? FERRY_OK : fy_fail_memory(LEAF_SIZE, "the address map");
}

ferry_status fy_map_claim(const char *pages, size_t size, bool opaque)
{
    const uint64_t last = page_of(pages + size - 1) / FY_MAP_LEAF_PAGES;
    ferry_status status = FERRY_OK;
    lock_map();
    for (uint64_t index = page_of(pages) / FY_MAP_LEAF_PAGES; index <= last && !status; index++)
        status = make_leaf(index);
    claims += status == FERRY_OK;
    unlock_map();
    FY_TRY(status);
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
    lock_map();
    claims--;
    unlock_map();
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
    lock_map();
    fy_slab **found = tfind(&key, &unpaged, compare);
    fy_slab *slab = found ? *found : NULL;
    unlock_map();
    return slab;
}

ferry_status fy_map_add_unpaged(fy_slab *slab)
{
    lock_map();
    while (tdelete(slab, &unpaged, compare)) /* left by a device that was reset */
        fy_unpaged_slabs--;
    const bool added = tsearch(slab, &unpaged, compare) != NULL;
    fy_unpaged_slabs += added;
    unlock_map();
    return added ? FERRY_OK : fy_fail_memory(sizeof *slab, "the address map");
}

void fy_map_remove_unpaged(fy_slab *slab)
{
    lock_map();
    fy_slab **found = tfind(slab, &unpaged, compare);
    if (found && *found == slab) {
        tdelete(slab, &unpaged, compare);
        fy_unpaged_slabs--;
    }
    unlock_map();
}

FY_INNER_FORK_GUARD static void watch_for_forks(void)
{
    fy_around_fork(lock_map, unlock_map);
}

/* Or a plug-in with ferry inside would leave them behind each time that it is unloaded. */
__attribute__((destructor)) static void free_leaves(void)
{
    if (!FY_THREADS_NEED_STOPPING)
        return;
    lock_map();
    for (size_t i = leaves_made.first; claims == 0 && i < leaves_made.end; i++)
        fy_pages_free((void *)atomic_exchange(&fy_map_leaves[i], NULL), LEAF_SIZE);
    unlock_map();
}
