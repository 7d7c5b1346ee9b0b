/* A record of every heap block, in shadow memory. A block's records are written only by the thread
 * that owns the block at the time, so there is no lock. What malloc and free need is inline.
 *
 * Blocks start at least GRANULE bytes apart, so an address gives the place of its record. A block
 * of a kilobyte or more also leaves its start at each boundary that it covers, at the coarsest of
 * several spacings that is no wider than itself: 16 stores at most, below a gigabyte. An interior
 * address is then either near its block's start, or next to such a boundary. Freeing clears none of
 * these hints, since each is checked against the record that it leads to.
 */
#ifndef CHECK_HEAP_H
#define CHECK_HEAP_H

#include "check/host.h"

#include <stdatomic.h>

enum {
    GRANULE = 32,
    LEAST_REQUEST = 24, /* no allocator puts two blocks of this size within a granule */
    FINEST_SHIFT = 10,
    LEVEL_SHIFT = 4,
    LEVELS = 5,
    SIZE_BITS = 19,
    LARGE = (1 << SIZE_BITS) - 1,
    SITE_BITS = 18,
    ZONE_SHIFT = 26,
    ZONE_SIZE = 1 << ZONE_SHIFT,
    ZONES = 1 << (sizeof(void *) == 8 ? 48 - ZONE_SHIFT : 32 - ZONE_SHIFT)
};

typedef enum block_state { BLOCK_NONE, BLOCK_LIVE, BLOCK_DRIVERS, BLOCK_FREED } block_state;

/* The bits of a record, from the lowest. */
enum {
    STATE_MASK = 3,
    WATCHED = 4,
    OFFSET_MASK = 24, /* of the block within its granule */
    SIZE_AT = 5,      /* LARGE if it is in large_sizes */
    MADE_AT = SIZE_AT + SIZE_BITS,
    FREED_AT = MADE_AT + SITE_BITS
};

typedef _Atomic uint64_t block_record;

/* The shadow of ZONE_SIZE bytes of addresses. */
typedef struct zone {
    block_record records[ZONE_SIZE / GRANULE];
    _Atomic uintptr_t hints[LEVELS][ZONE_SIZE >> FINEST_SHIFT];
    _Atomic size_t large_sizes[ZONE_SIZE >> (SIZE_BITS - 1)];
} zone;

#pragma GCC visibility push(hidden)

extern zone *_Atomic heap_zones[ZONES];

/* The callers of malloc and free. A record holds an index into this. */
extern _Atomic uintptr_t heap_sites[1 << SITE_BITS];

uint64_t heap_add_site(uintptr_t caller);
void heap_add_slowly(uintptr_t start, size_t size, uint64_t bits);

size_t heap_size_of(uintptr_t start, uint64_t bits);

/* HOST_HEAP, HOST_FREED, or HOST_UNKNOWN for anything else, the driver's blocks too. */
host_block heap_block_at(uintptr_t address);

/* Widens the range to hold every block. */
void heap_bounds(uintptr_t *low, uintptr_t *high);

#pragma GCC visibility pop

static inline zone *zone_of(uintptr_t address)
{
    const uintptr_t index = address >> ZONE_SHIFT;
    return index < ZONES ? atomic_load_explicit(&heap_zones[index], memory_order_acquire) : NULL;
}

static inline block_record *record_in(zone *within, uintptr_t address)
{
    return &within->records[address % ZONE_SIZE / GRANULE];
}

/* Sites that are near in the code are near in the table, which keeps it small in the cache. */
static inline uint64_t home_of_site(uintptr_t caller)
{
    return caller / 4 % (1 << SITE_BITS) | 1;
}

static inline uint64_t site_of(uintptr_t caller)
{
    const uint64_t home = home_of_site(caller);
    const bool is_home = atomic_load_explicit(&heap_sites[home], memory_order_relaxed) == caller;
    return is_home ? home : heap_add_site(caller);
}

static inline void heap_add(uintptr_t start, size_t size, block_state state, uintptr_t caller)
{
    const uint64_t bits = state | (start & OFFSET_MASK) | site_of(caller) << MADE_AT;
    zone *within = zone_of(start);
    if (within && size < 1 << FINEST_SHIFT)
        atomic_store_explicit(record_in(within, start), bits | size << SIZE_AT,
                              memory_order_relaxed);
    else
        heap_add_slowly(start, size, bits);
}

/* The record of the block that starts here and is not yet freed, or NULL. */
static inline block_record *heap_find(uintptr_t start, uint64_t *bits)
{
    zone *within = zone_of(start);
    if (!within)
        return NULL;
    block_record *found = record_in(within, start);
    *bits = atomic_load_explicit(found, memory_order_relaxed);
    const uint64_t state = *bits & STATE_MASK;
    const bool is_held = state == BLOCK_LIVE || state == BLOCK_DRIVERS;
    return is_held && (*bits & OFFSET_MASK) == start % GRANULE ? found : NULL;
}

static inline void heap_mark_freed(block_record *of, uint64_t bits, uintptr_t caller)
{
    const bool is_programs = (bits & STATE_MASK) == BLOCK_LIVE;
    atomic_store_explicit(of, is_programs ? bits | BLOCK_FREED | site_of(caller) << FREED_AT : 0,
                          memory_order_relaxed);
}

#endif
