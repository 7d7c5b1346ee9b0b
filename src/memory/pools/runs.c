#include "memory/pools/runs.h"

#include "memory/pools/address_map.h"
#include "memory/pools/size_class.h"
#include "os/error.h"
#include "os/list.h"

#include <assert.h>
#include <stdlib.h>

/* ---- Free runs ------------------------------------------------------------------------------- */

static unsigned bin_of(const fy_run *run)
{
    return (unsigned)fy_min(fy_class_below(run->size / FY_SLAB_PAGE), FY_RUN_BINS - 1);
}

static void add_to_bin(fy_run *run)
{
    assert(!run->slab && run->tract->use == FY_TRACT_SHARED);
    fy_bins *bins = run->tract->bins;
    const unsigned bin = bin_of(run);
    FY_LIST_PUSH(bins->runs[bin], run);
    bins->filled[bin / 64] |= UINT64_C(1) << bin % 64;
}

static void take_from_bin(fy_run *run)
{
    assert(!run->slab && run->tract->use == FY_TRACT_SHARED);
    fy_bins *bins = run->tract->bins;
    const unsigned bin = bin_of(run);
    FY_LIST_REMOVE(bins->runs[bin], run);
    if (!bins->runs[bin])
        bins->filled[bin / 64] &= ~(UINT64_C(1) << bin % 64);
}

static fy_bins *bins_for(fy_runs *runs, size_t size)
{
    return size <= FY_LONG_RUN ? &runs->short_runs : &runs->long_runs;
}

static fy_run *find_in(const fy_bins *bins, size_t size)
{
    for (unsigned bin = fy_class_above(size / FY_SLAB_PAGE); bin < FY_RUN_BINS;
         bin += 64 - bin % 64) {
        const uint64_t filled = bins->filled[bin / 64] >> bin % 64;
        if (filled) {
            fy_run *run = bins->runs[bin + (unsigned)__builtin_ctzll(filled)];
            take_from_bin(run);
            return run;
        }
    }
    return NULL;
}

fy_run *fy_runs_find(fy_runs *runs, size_t size, bool anywhere)
{
    const fy_bins *own = bins_for(runs, size);
    fy_run *run = find_in(own, size);
    return run || !anywhere
               ? run
               : find_in(own == &runs->long_runs ? &runs->short_runs : &runs->long_runs, size);
}

/* With no memory for the record of the rest, the run just stays as long as it is. */
void fy_run_shorten(fy_run *run, size_t size)
{
    assert(size <= run->size && size % FY_SLAB_PAGE == 0);
    fy_run *rest = run->size > size ? malloc(sizeof *rest) : NULL;
    if (!rest)
        return;
    *rest = (fy_run){.address = run->address + size,
                     .size = run->size - size,
                     .tract = run->tract,
                     .before = run,
                     .after = run->after};
    if (rest->after)
        rest->after->before = rest;
    run->after = rest;
    run->size = size;
    add_to_bin(rest);
}

static void join_next(fy_run *run)
{
    fy_run *next = run->after;
    assert(next->address == run->address + run->size);
    run->size += next->size;
    if ((run->after = next->after))
        run->after->before = run;
    free(next);
}

/* ---- Segments -------------------------------------------------------------------------------- */

/* Drivers promise less alignment than we need, and most give more. Padding every segment would cost
 * those a huge page each, so it begins only once a driver has shown the need. */
static size_t padding_for(const fy_runs *runs, size_t align)
{
    return runs->driver_align < align ? align : 0;
}

size_t fy_runs_longest(const fy_runs *runs)
{
    const size_t limit = runs->driver->largest_segment;
    return limit ? limit - padding_for(runs, FY_BLOCK_UNIT) : 0;
}

static ferry_status allocate_aligned(fy_runs *runs, fy_tract *tract, size_t size, size_t align)
{
    fy_driver *driver = runs->driver;
    fy_segment *whole = &tract->allocation;
    for (;;) {
        *whole = (fy_segment){.kind = runs->kind, .size = size + padding_for(runs, align)};
        FY_TRY(driver->backend->enter(driver));
        const ferry_status status = driver->backend->allocate(driver, whole);
        driver->backend->leave(driver);
        FY_TRY(status);
        const uintptr_t address = (uintptr_t)whole->address;
        const size_t lead = fy_round_up(address, align) - address;
        if (lead + size <= whole->size) {
            tract->segment = *whole;
            tract->segment.address += lead;
            tract->segment.native += whole->native ? lead : 0;
            tract->segment.size = size;
            return FERRY_OK;
        }
        driver->backend->free(driver, whole);
        runs->driver_align = address & -address;
    }
}

static ferry_status fill_tract(fy_runs *runs, fy_tract *tract, size_t size)
{
    const bool on_pages = tract->use != FY_TRACT_EXACT;
    FY_TRY(allocate_aligned(runs, tract, size, on_pages ? FY_SLAB_PAGE : FY_BLOCK_UNIT));
    char *start = tract->segment.address;
    *tract->first = (fy_run){.address = start, .size = size, .tract = tract};
    const ferry_status status =
        on_pages ? fy_map_claim(start, size, fy_runs_are_opaque(runs)) : FERRY_OK;
    if (status != FERRY_OK)
        runs->driver->backend->free(runs->driver, &tract->allocation);
    return status;
}

ferry_status fy_runs_grow(fy_runs *runs, size_t size, size_t run_size, fy_tract_use use,
                          fy_run **run)
{
    fy_tract *tract = malloc(sizeof *tract);
    fy_run *first = malloc(sizeof *first);
    ferry_status status = FERRY_ERROR_HOST_MEMORY;
    if (tract && first) {
        *tract = (fy_tract){.use = use, .bins = bins_for(runs, run_size), .first = first};
        status = fill_tract(runs, tract, size);
    } else {
        fy_fail_memory(sizeof *tract, "the pool's records");
    }
    if (status != FERRY_OK) {
        free(first);
        free(tract);
        return status;
    }
    FY_LIST_PUSH(runs->tracts, tract);
    runs->held += tract->segment.size;
    *run = first;
    return FERRY_OK;
}

static void free_tract(fy_runs *runs, fy_tract *tract)
{
    if (tract->use != FY_TRACT_EXACT)
        fy_map_disclaim(tract->first->address, tract->first->size);
    runs->driver->backend->free(runs->driver, &tract->allocation);
    runs->held -= tract->segment.size;
    FY_LIST_REMOVE(runs->tracts, tract);
    free(tract->first);
    free(tract);
}

void fy_runs_give(fy_runs *runs, fy_run *run)
{
    run->slab = NULL;
    if (run->tract->use != FY_TRACT_SHARED) {
        free_tract(runs, run->tract);
        return;
    }
    if (run->after && !run->after->slab) {
        take_from_bin(run->after);
        join_next(run);
    }
    if (run->before && !run->before->slab) {
        run = run->before;
        take_from_bin(run);
        join_next(run);
    }
    add_to_bin(run);
}

/* A large pool has thousands of segments, so this looks only at gaps that could be a whole one. */
static void free_empty_tracts(fy_runs *runs, const fy_bins *bins)
{
    for (unsigned bin = fy_class_below(FY_SEGMENT_UNIT / FY_SLAB_PAGE); bin < FY_RUN_BINS; bin++)
        for (fy_run *run = bins->runs[bin], *next = NULL; run; run = next) {
            next = run->next;
            if (!run->before && !run->after) {
                take_from_bin(run);
                free_tract(runs, run->tract);
            }
        }
}

void fy_runs_trim(fy_runs *runs)
{
    free_empty_tracts(runs, &runs->short_runs);
    free_empty_tracts(runs, &runs->long_runs);
}
