#include "check/preload/heap.h"

#include "check/preload/system.h"

#include <errno.h>
#include <sys/mman.h>

enum { SITES = 1 << SITE_BITS, MOST_PROBES = 16 };

zone *_Atomic heap_zones[ZONES];
_Atomic uintptr_t heap_sites[SITES];
static _Atomic uintptr_t lowest = UINTPTR_MAX, highest;

/* Site 0 stays empty, and stands for unknown. */
uint64_t heap_add_site(uintptr_t caller)
{
    for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
        const uint64_t site = (home_of_site(caller) + probe) % SITES;
        uintptr_t held = heap_sites[site];
        if (site && !held && atomic_compare_exchange_strong(&heap_sites[site], &held, caller))
            return site;
        if (held == caller)
            return site;
    }
    return 0;
}

static void widen_bounds(uintptr_t start, uintptr_t last)
{
    for (uintptr_t low = lowest; start < low;)
        if (atomic_compare_exchange_weak(&lowest, &low, start))
            break;
    for (uintptr_t high = highest; last > high;)
        if (atomic_compare_exchange_weak(&highest, &high, last))
            break;
}

void heap_bounds(uintptr_t *low, uintptr_t *high)
{
    *low = lowest < *low ? lowest : *low;
    *high = highest > *high ? highest : *high;
}

/* NULL only beyond the addresses that malloc gives out unasked. */
static zone *make_zone(uintptr_t address)
{
    zone *held = zone_of(address);
    if (held || address >> ZONE_SHIFT >= ZONES)
        return held;
    const int programs_errno = errno;
    zone *made = reserve_pages(sizeof *made);
    if (!made)
        out_of_memory();
    widen_bounds(address - address % ZONE_SIZE, address | (ZONE_SIZE - 1));
    if (atomic_compare_exchange_strong(&heap_zones[address >> ZONE_SHIFT], &held, made))
        held = made;
    else
        munmap(made, sizeof *made);
    errno = programs_errno;
    return held;
}

static unsigned shift_of(unsigned level)
{
    return FINEST_SHIFT + level * LEVEL_SHIFT;
}

static _Atomic uintptr_t *hint_in(zone *within, unsigned level, uintptr_t address)
{
    return &within->hints[level][address % ZONE_SIZE >> shift_of(level)];
}

static _Atomic size_t *large_size_of(uintptr_t start)
{
    return &zone_of(start)->large_sizes[start % ZONE_SIZE >> (SIZE_BITS - 1)];
}

static void leave_hints(uintptr_t start, size_t size)
{
    unsigned level = 0;
    while (level + 1 < LEVELS && size >> shift_of(level + 1))
        level++;
    const uintptr_t step = (uintptr_t)1 << shift_of(level);
    for (uintptr_t at = (start + step - 1) & ~(step - 1); at - start < size; at += step) {
        zone *within = zone_of(at);
        if (within || (within = make_zone(at)))
            atomic_store_explicit(hint_in(within, level, at), start, memory_order_relaxed);
    }
}

void heap_add_slowly(uintptr_t start, size_t size, uint64_t bits)
{
    zone *within = make_zone(start);
    if (!within)
        return;
    if (size >= LARGE)
        atomic_store_explicit(large_size_of(start), size, memory_order_relaxed);
    atomic_store_explicit(record_in(within, start),
                          bits | (uint64_t)(size < LARGE ? size : LARGE) << SIZE_AT,
                          memory_order_release);
    if (size >> FINEST_SHIFT)
        leave_hints(start, size);
}

size_t heap_size_of(uintptr_t start, uint64_t bits)
{
    const size_t size = bits >> SIZE_AT & LARGE;
    return size < LARGE ? size : *large_size_of(start);
}

/* ---- Looking up ------------------------------------------------------------------------------ */

typedef struct search {
    uintptr_t address;
    host_block best;
} search;

/* Weighs the block whose record is at this granule. True if it is in use and holds the address.
 * Freed blocks can overlap, and then the one that starts nearest is the likeliest to be the last.
 */
static bool consider(search *wanted, uintptr_t granule)
{
    zone *within = zone_of(granule);
    const uint64_t bits = within ? *record_in(within, granule) : 0;
    if (!bits)
        return false;
    const uintptr_t start = granule - granule % GRANULE + (bits & OFFSET_MASK);
    const size_t size = heap_size_of(start, bits);
    if (wanted->address - start >= size && wanted->address != start)
        return false;
    const uint64_t state = bits & STATE_MASK;
    if (state == BLOCK_DRIVERS)
        wanted->best = (host_block){.kind = HOST_UNKNOWN};
    else if (state == BLOCK_LIVE || start > wanted->best.start)
        wanted->best = (host_block){state == BLOCK_LIVE ? HOST_HEAP : HOST_FREED, start, size,
                                    heap_sites[(bits >> MADE_AT) % SITES],
                                    heap_sites[(bits >> FREED_AT) % SITES]};
    return state != BLOCK_FREED;
}

static bool consider_hint(search *wanted, unsigned level, uintptr_t address)
{
    zone *within = zone_of(address);
    const uintptr_t start = within ? *hint_in(within, level, address) : 0;
    return start && consider(wanted, start);
}

host_block heap_block_at(uintptr_t address)
{
    search wanted = {.address = address};
    if (!zone_of(address) && !zone_of(address - (1 << FINEST_SHIFT)))
        return wanted.best;
    if (consider(&wanted, address))
        return wanted.best;
    for (unsigned level = 0; level < LEVELS; level++)
        if (consider_hint(&wanted, level, address) ||
            consider_hint(&wanted, level, address + ((uintptr_t)1 << shift_of(level))))
            return wanted.best;
    for (uintptr_t back = GRANULE; back <= 1 << FINEST_SHIFT; back += GRANULE)
        if (consider(&wanted, address - back))
            break;
    return wanted.best;
}

void host_watch(uintptr_t block_start)
{
    uint64_t bits = 0;
    block_record *found = heap_find(block_start, &bits);
    if (found && !(bits & WATCHED))
        atomic_compare_exchange_strong(found, &bits, bits | WATCHED);
}
