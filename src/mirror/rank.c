/* Gives each leaf its part of the image. Each leaf is ranked by itself, on any thread; only the
 * running total over leaves is serial. */
#include "mirror/explain.h"
#include "mirror/padding.h"
#include "os/pages.h"
#include "os/parallel.h"

enum { PARTS_AT_ONCE = 64 };

typedef struct sorted_leaf {
    uintptr_t host;
    size_t entry;
} sorted_leaf;

typedef struct ranking {
    fy_layout *layout;
    fy_marks *marks;
    sorted_leaf *leaves;
    fy_padding *paddings; /* by part; NULL if nothing needs alignment */
    atomic_bool field_outside;
} ranking;

static ferry_status sort_leaves(ranking *job)
{
    const fy_table *table = job->layout->table;
    sorted_leaf *leaves =
        fy_arena_take(&job->marks->temporary, table->mask + 1, 2 * sizeof *leaves);
    if (!leaves)
        return FERRY_ERROR_HOST_MEMORY;
    size_t count = 0;
    for (size_t entry = 0; entry <= table->mask; entry++) {
        const uint64_t key = atomic_load_explicit(&table->entries[entry].key, memory_order_relaxed);
        leaves[count] = (sorted_leaf){fy_key_address(key), entry};
        count += key != 0;
    }
    fy_sort_by_address(leaves, leaves + count, count, sizeof *leaves);
    job->leaves = leaves;
    job->layout->part_count = count;
    return FERRY_OK;
}

static ferry_status allocate_tables(ranking *job)
{
    fy_layout *layout = job->layout;
    const size_t entries = layout->table->mask + 1;
    if (!(layout->parts = fy_arena_take(&layout->arena, layout->part_count + 1, sizeof(fy_part))) ||
        !(layout->entry_offsets = fy_arena_take(&layout->arena, entries, sizeof(size_t))) ||
        !(layout->entry_parts = fy_arena_take(&layout->arena, entries, sizeof(uint32_t))))
        return FERRY_ERROR_HOST_MEMORY;
    if (job->marks->layers_used & fy_ones(FY_LAYER_PLACING, FY_PLACING_LAYERS) &&
        !(job->paddings =
              fy_arena_take(&job->marks->temporary, layout->part_count, sizeof(fy_padding))))
        return FERRY_ERROR_HOST_MEMORY;
    return FERRY_OK;
}

static fy_cell *leaf_in(const fy_marks *marks, const fy_part *part, unsigned layer)
{
    return fy_marks_use(marks, layer) ? fy_marks_leaf(marks, part->host, layer) : NULL;
}

/* Granules whose bytes are all there move from the ragged layer to the live plane. */
static void promote_whole_granules(fy_part *part)
{
    const uint64_t first_bytes = UINT64_MAX / fy_ones(0, FY_GRANULE);
    for (size_t word = 0; word < FY_RAGGED_WORDS; word++) {
        uint64_t whole = part->ragged[word];
        for (unsigned shift = 1; shift < FY_GRANULE; shift *= 2)
            whole &= whole >> shift;
        whole &= first_bytes;
        part->ragged[word] &= ~(whole * fy_ones(0, FY_GRANULE));
        const uintptr_t first = word * 64;
        part->cells[fy_cell_index(first)] |= (fy_cell)fy_granules_with(whole)
                                             << fy_granule_index(first);
    }
}

/* Counts a leaf's specials, and leaves in each cell how many come before it. */
static size_t rank_specials(fy_cell *cells)
{
    size_t count = 0;
    for (size_t i = 0; cells && i < FY_LEAF_CELLS; i++) {
        cells[i] |= fy_as_plane(count, FY_RANK);
        count += fy_count_ones(fy_plane(cells[i], FY_SPECIAL));
    }
    return count;
}

/* Ranks a leaf as if it needed no padding. Leaves its size, and its numbers of links and specials,
 * where add_up_parts will put the running totals. */
static void rank_plainly(ranking *job, fy_part *part)
{
    fy_cell *cells = part->cells;
    size_t size = 0;
    size_t links = 0;
    unsigned outside = 0;
    for (size_t i = 0; i < FY_LEAF_CELLS; i++) {
        const fy_cell cell = cells[i];
        const unsigned space = fy_occupied(part, i) | fy_plane(cell, FY_END);
        cells[i] = fy_ranked_cell(cell, space, size);
        size += FY_GRANULE * fy_count_ones(space);
        links += fy_count_ones(fy_plane(cell, FY_SLOT));
        outside |= fy_plane(cell, FY_SLOT) & ~fy_plane(cell, FY_LIVE);
    }
    part->offset = size;
    part->first_link = links;
    part->first_special = rank_specials(leaf_in(job->marks, part, FY_LAYER_SPECIAL));
    if (outside)
        atomic_store(&job->field_outside, true);
}

static void survey_parts(void *context, size_t begin, size_t end)
{
    ranking *job = context;
    fy_layout *layout = job->layout;
    for (size_t i = begin; i < end; i++) {
        const sorted_leaf *leaf = &job->leaves[i];
        layout->parts[i] =
            (fy_part){.host = leaf->host, .cells = layout->table->entries[leaf->entry].cells};
        layout->entry_parts[leaf->entry] = (uint32_t)i;
    }
    for (size_t i = begin; i < end; i++) {
        fy_part *part = &layout->parts[i];
        if (i + 2 < end)
            fy_prefetch_cells(part[2].cells);
        if ((part->ragged = leaf_in(job->marks, part, FY_LAYER_RAGGED)))
            promote_whole_granules(part);
        rank_plainly(job, part);
        if (job->paddings) {
            fy_padding *padding = &job->paddings[i];
            *padding = (fy_padding){0};
            for (unsigned layer = 0; layer < FY_PLACING_LAYERS; layer++)
                padding->layers[layer] = leaf_in(job->marks, part, FY_LAYER_PLACING + layer);
            fy_padding_survey(part, padding);
        }
    }
}

/* Carries each run's alignment back to the leaf where it starts. */
static void join_runs(const ranking *job)
{
    const fy_part *parts = job->layout->parts;
    for (size_t i = job->layout->part_count; i-- > 1;) {
        fy_padding *later = &job->paddings[i];
        later->continues_run =
            later[-1].ends_in_run && parts[i - 1].host + FY_LEAF_SPAN == parts[i].host;
        if (later->continues_run)
            later[-1].last_run_align = (uint16_t)fy_max(
                later->first_run_align, later->is_one_run ? later->last_run_align : 0);
    }
}

static void measure_parts(void *context, size_t begin, size_t end)
{
    const ranking *job = context;
    for (size_t i = begin; i < end; i++)
        fy_padding_measure(&job->layout->parts[i], &job->paddings[i]);
}

static void add_up_parts(const ranking *job)
{
    fy_layout *layout = job->layout;
    size_t offset = 0;
    size_t links = 0;
    size_t specials = 0;
    for (size_t i = 0; i < layout->part_count; i++) {
        fy_part *part = &layout->parts[i];
        const fy_padding *padding = job->paddings ? &job->paddings[i] : NULL;
        size_t end = offset + part->offset;
        if (padding && padding->body_align) {
            end =
                fy_round_up(offset + padding->head_size, padding->body_align) + padding->body_size;
            layout->align = fy_max(layout->align, padding->body_align);
        }
        layout->entry_offsets[job->leaves[i].entry] = part->offset = offset;
        offset = end;
        links += part->first_link;
        part->first_link = links - part->first_link;
        specials += part->first_special;
        part->first_special = specials - part->first_special;
    }
    layout->parts[layout->part_count] =
        (fy_part){.offset = offset, .first_link = links, .first_special = specials};
    layout->special_count = specials;
}

static void pad_parts(void *context, size_t begin, size_t end)
{
    const ranking *job = context;
    fy_cursor memory = {.arena = &job->layout->arena};
    for (size_t i = begin; i < end; i++)
        if (job->paddings[i].body_align)
            fy_first_error_keep(&job->marks->error, fy_padding_apply(&job->layout->parts[i],
                                                                     &job->paddings[i], &memory));
}

ferry_status fy_rank(fy_layout *layout, fy_marks *marks, const fy_roots *roots, int threads)
{
    ranking job = {.layout = layout, .marks = marks};
    layout->table = marks->leaves.table;
    FY_TRY(sort_leaves(&job));
    FY_TRY(allocate_tables(&job));
    const size_t count = layout->part_count;
    fy_parallel_for(threads, count, PARTS_AT_ONCE, survey_parts, &job);
    if (job.field_outside)
        return fy_explain_field_outside(marks, roots);
    if (job.paddings) {
        join_runs(&job);
        fy_parallel_for(threads, count, PARTS_AT_ONCE, measure_parts, &job);
    }
    add_up_parts(&job);
    if (job.paddings)
        fy_parallel_for(threads, count, PARTS_AT_ONCE, pad_parts, &job);
    return fy_first_error_raise(&marks->error);
}
