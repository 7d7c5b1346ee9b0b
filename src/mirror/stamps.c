#include "mirror/stamps.h"

#include "os/pages.h"
#include "os/parallel.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "eight stamps are read as one cell");

uint8_t *fy_brush_stamp(fy_brush *brush, uintptr_t object)
{
    uint8_t *stamp = fy_find_stamp(fy_directory_table(&brush->marks->leaves), object);
    if (stamp)
        return stamp;
    fy_region *region = fy_directory_region(&brush->marks->leaves, object, FY_LAYER_MAIN);
    fy_cell *_Atomic *home =
        region ? &region->stamps[fy_stamp_parity(object)][fy_leaf_index(object)] : NULL;
    return fy_stamp_in(fy_brush_fill(brush, home, FY_LAYER_MAIN), object);
}

/* Granules from the start of a cell. */
typedef struct imprint {
    uint64_t live, slots;
} imprint;

/* What objects that start in one leaf leave in the next. */
typedef struct overhang {
    uintptr_t leaf;
    imprint marks;
} overhang;

typedef struct developing {
    fy_marks *marks;
    const fy_table *table;
    imprint of_four[16]; /* for each way that four stamps in a row can be set */
} developing;

static imprint develop_leaf(const developing *job, fy_cell *cells, unsigned parity)
{
    imprint ahead = {0, 0};
    for (size_t i = 0; i < FY_LEAF_CELLS; i++) {
        _Static_assert(FY_STAMP_USUAL == 1 && FY_STAMP_OTHER == 2, "the low bit tells them apart");
        const unsigned usual = fy_low_bit_of_bytes(cells[i]);
        const imprint low = job->of_four[usual % 16];
        const imprint high = job->of_four[usual / 16];
        ahead.live |= (low.live | high.live << 8) << parity;
        ahead.slots |= (low.slots | high.slots << 8) << parity;
        cells[i] = fy_as_plane(ahead.live, FY_LIVE) | fy_as_plane(ahead.slots, FY_SLOT);
        ahead.live >>= FY_CELL_GRANULES;
        ahead.slots >>= FY_CELL_GRANULES;
    }
    return ahead;
}

static void merge_leaf(fy_cell *_Atomic *home, fy_cell *restrict developed)
{
    fy_cell *restrict cells = atomic_load_explicit(home, memory_order_relaxed);
    if (!cells)
        atomic_store_explicit(home, developed, memory_order_relaxed);
    for (size_t i = 0; cells && i < FY_LEAF_CELLS; i++)
        cells[i] |= developed[i];
}

static void develop_region(const developing *job, fy_brush *brush, const fy_entry *entry)
{
    fy_region *region = entry->region;
    for (unsigned parity = 0; parity < 2; parity++) {
        fy_cell *_Atomic *stamps = region->stamps[parity];
        for (size_t leaf = 0; leaf < FY_REGION_LEAVES; leaf++) {
            fy_cell *cells = stamps[leaf];
            if (!cells)
                continue;
            if (leaf + 2 < FY_REGION_LEAVES)
                fy_prefetch_cells(stamps[leaf + 2], true);
            const overhang rest = {fy_key_address(entry->key) + (leaf + 1) * FY_LEAF_SPAN,
                                   develop_leaf(job, cells, parity)};
            merge_leaf(&region->leaves[leaf], cells);
            if (rest.marks.live | rest.marks.slots)
                fy_brush_append(brush, FY_OVERHANGS, &rest, sizeof rest);
        }
    }
}

static void develop_entries(void *context, size_t begin, size_t end)
{
    const developing *job = context;
    fy_brush brush = fy_brush_for(job->marks, true);
    for (const fy_entry *entry = job->table->entries + begin; begin < end; begin++, entry++)
        if (entry->key)
            develop_region(job, &brush, entry);
}

static void mark_overhangs(void *context, fy_batch *batch)
{
    fy_brush brush = fy_brush_for(context, true);
    const overhang *overhangs = (const overhang *)(void *)batch->items;
    for (size_t i = 0; i < batch->count; i++)
        fy_brush_cells(&brush, overhangs[i].leaf, overhangs[i].marks.live,
                       overhangs[i].marks.slots);
}

/* Overhangs wait until every leaf of stamps has had its chance to become the leaf of cells. */
void fy_develop_stamps(fy_marks *marks, const fy_stamp_pattern *pattern, int threads)
{
    enum { REGIONS_AT_ONCE = 2, MOST_SLICES = 256 };
    developing job = {.marks = marks, .table = marks->leaves.table};
    for (unsigned stamps = 1; stamps < 16; stamps++) {
        const unsigned first = 2 * fy_lowest_one(stamps);
        const imprint others = job.of_four[stamps & (stamps - 1)];
        job.of_four[stamps] = (imprint){others.live | fy_ones(first, pattern->granules),
                                        others.slots | pattern->slots << first};
    }
    const size_t entries = job.table->mask + 1;
    const size_t slices = fy_min(marks->leaves.count / REGIONS_AT_ONCE + 1, MOST_SLICES);
    fy_parallel_for(threads, entries, entries / slices + 1, develop_entries, &job);
    fy_list_each(&marks->lists[FY_OVERHANGS], threads, mark_overhangs, marks);
}
