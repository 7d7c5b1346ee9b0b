/* From any address to the slab that has it, on any device: a radix tree with an entry for each
 * page. Its leaves stay while the library does, so readers need no lock. */
#ifndef FY_ADDRESS_MAP_H
#define FY_ADDRESS_MAP_H

#include "memory/pools/slab.h"

enum {
    FY_MAP_ADDRESS_BITS = sizeof(void *) == 4 ? 32 : 48,
    FY_MAP_LEAF_BITS = 18,
    FY_MAP_LEAF_PAGES = 1 << FY_MAP_LEAF_BITS,
    FY_MAP_LEAVES = (int)((UINT64_C(1) << FY_MAP_ADDRESS_BITS) / FY_SLAB_PAGE / FY_MAP_LEAF_PAGES)
};

typedef fy_slab *_Atomic fy_map_entry;

extern fy_map_entry *_Atomic fy_map_leaves[FY_MAP_LEAVES];
extern _Atomic size_t fy_unpaged_slabs;

fy_slab *fy_find_unpaged(uintptr_t address);

/* NULL if the address is not ferry's. A pool's spare pages give a slab with no blocks. */
static inline fy_slab *fy_slab_at(uintptr_t address)
{
    const uint64_t page = address / FY_SLAB_PAGE;
    fy_map_entry *leaf =
        page / FY_MAP_LEAF_PAGES < FY_MAP_LEAVES
            ? atomic_load_explicit(&fy_map_leaves[page / FY_MAP_LEAF_PAGES], memory_order_acquire)
            : NULL;
    fy_slab *slab =
        leaf ? atomic_load_explicit(&leaf[page % FY_MAP_LEAF_PAGES], memory_order_acquire) : NULL;
    return slab || FY_RELAXED(fy_unpaged_slabs) == 0 ? slab : fy_find_unpaged(address);
}

/* The live block that has this address or ends just before it, and how far in that is; or NULL. */
static inline fy_record *fy_live_block_at(uintptr_t address, size_t *within)
{
    fy_slab *slab = fy_slab_at(address);
    fy_record *record = slab ? fy_slab_record(slab, address, within) : NULL;
    const size_t size = record ? FY_RELAXED(record->size) : FY_NOT_LIVE;
    return size != FY_NOT_LIVE && *within <= size ? record : NULL;
}

/* Makes whole pages ferry's, as spare ones. */
ferry_status fy_map_claim(const char *pages, size_t size, bool opaque);

/* Gives claimed pages to a slab, and takes them back. */
void fy_map_assign(const char *pages, size_t size, fy_slab *slab);
void fy_map_vacate(const char *pages, size_t size, const fy_slab *slab);

/* Gives up spare pages. */
void fy_map_disclaim(const char *pages, size_t size);

/* With FERRY_POOL=0, blocks share pages with each other and with the program. They are kept in a
 * search tree, under a lock. */
ferry_status fy_map_add_unpaged(fy_slab *slab);
void fy_map_remove_unpaged(fy_slab *slab);

#endif
