#include "mirror/map/build.h"

#include "mirror/map/check.h"
#include "mirror/map/large.h"
#include "mirror/map/part.h"
#include "mirror/map/specials.h"
#include "mirror/map/survey.h"
#include "os/parallel.h"

enum { LEAVES_AT_ONCE = 16 };

typedef struct builder {
    fy_map *map;
    fy_marks *marks;
    fy_build_options options;
    fy_fault *fault;
    fy_larges larges;
    fy_listed_leaf *leaves;
    size_t leaf_count;
    fy_part *parts;
    size_t part_count;
    unsigned planes; /* a bit for each that is used */
    bool needs_mask;
} builder;

/* ---- Parts ----------------------------------------------------------------------------------- */

static void add_part(builder *job, const fy_listed_leaf *leaf, uintptr_t begin, uintptr_t end,
                     const fy_large *array)
{
    if (begin < end)
        job->parts[job->part_count++] =
            (fy_part){.leaf = leaf->leaf,
                      .host = leaf->host,
                      .first = (uint16_t)((begin - leaf->host) / FY_WORD),
                      .end = (uint16_t)((end - leaf->host) / FY_WORD),
                      .align = (uint16_t)(array ? fy_max(array->align, FY_WORD) : 0),
                      .begins_array = array && array->begin == begin,
                      .ends_array = array && array->end <= end};
}

static ferry_status cut_into_parts(builder *job)
{
    const fy_larges *larges = &job->larges;
    size_t apart = 0;
    for (size_t i = 0; i < larges->run_count; i++)
        apart += larges->runs[i].fate == FY_APART;
    if (!(job->parts =
              fy_arena_take(&job->marks->arena, job->leaf_count + 2 * apart, sizeof(fy_part))))
        return FERRY_ERROR_HOST_MEMORY;

    size_t next = 0;
    for (const fy_listed_leaf *leaf = job->leaves; leaf < job->leaves + job->leaf_count; leaf++) {
        const uintptr_t leaf_end = leaf->host + FY_LEAF_SPAN;
        uintptr_t done = leaf->host;
        for (; next < larges->run_count && larges->runs[next].begin < leaf_end; next++) {
            const fy_large *run = &larges->runs[next];
            if (run->fate != FY_APART)
                continue;
            const uintptr_t cut = fy_max(run->begin, done);
            add_part(job, leaf, done, cut, NULL);
            done = fy_min(fy_round_up(run->end, FY_WORD), leaf_end);
            add_part(job, leaf, cut, done, run);
            if (run->end > leaf_end)
                break;
        }
        add_part(job, leaf, done, leaf_end, NULL);
    }
    return FERRY_OK;
}

static void measure_parts(void *context, size_t begin, size_t end)
{
    const builder *job = context;
    for (size_t i = begin; i < end; i++) {
        if (i + 2 < end)
            fy_fetch_part(&job->parts[i + 2], false);
        fy_measure_part(&job->parts[i], job->map->loops);
    }
}

static bool are_joined(const fy_part *lower, const fy_part *upper)
{
    return lower->reaches_end && upper->reaches_start && lower->host + FY_LEAF_SPAN == upper->host;
}

/* A part that runs on into the next must end as aligned as that one begins. */
static void pass_alignment_back(builder *job)
{
    for (size_t i = job->part_count; i-- > 1;) {
        fy_part *part = &job->parts[i - 1];
        if (are_joined(part, part + 1) && part->align < part[1].align) {
            part->align = part[1].align;
            fy_measure_part(part, job->map->loops);
        }
    }
}

/* ---- Offsets --------------------------------------------------------------------------------- */

static size_t aligned(fy_map *map, size_t offset, size_t align)
{
    map->align = fy_max(map->align, align);
    return fy_round_up(offset, align);
}

static size_t place_parts(builder *job, size_t offset)
{
    fy_map *map = job->map;
    const fy_part *last = NULL;
    for (fy_part *part = job->parts; part < job->parts + job->part_count; part++) {
        if (!part->cells)
            continue;
        const size_t tight = offset;
        if (!last || !are_joined(last, part))
            offset = aligned(map, offset + (last && last->needs_gap),
                             fy_max(part->align, part->begins_array ? FY_LARGE_ALIGN : 1));
        if (!last)
            map->packed_begin = offset = fy_round_up(offset, FY_CELL_SPAN);
        job->needs_mask |= part->has_padding || (last && offset != tight);
        job->planes |= part->planes;
        part->offset = offset;
        part->first_cell = map->cell_count;
        offset += part->words * FY_WORD;
        map->cell_count += fy_ones(part->cells);
        last = part;
    }
    if (!last)
        map->packed_begin = offset = fy_round_up(offset, FY_CELL_SPAN);
    map->packed_end = offset;
    return offset + FY_WORD;
}

static size_t place_solids(builder *job, size_t group, size_t offset)
{
    static const fy_paint paints[] = {FY_RESULT, FY_TWO_WAY, FY_INPUT};
    static const unsigned moves[] = {FY_BACK, FY_BOTH_WAYS, FY_UP};
    fy_map *map = job->map;
    size_t count = group ? map->solid_ends[group - 1] : 0;
    const fy_large *array = job->larges.arrays;
    for (size_t i = 0; i < job->larges.run_count; i++) {
        const fy_large *run = &job->larges.runs[i];
        if (run->fate != FY_SOLID || run->paint != paints[group])
            continue;
        offset = aligned(map, offset, fy_max(run->align, FY_LARGE_ALIGN)) + run->begin % run->align;
        while (array->begin < run->begin)
            array++;
        /* Arrays that touch can leave the mirror one by one, unless they share a word. */
        for (uintptr_t next = run->begin; next < run->end; next = array++->end) {
            if (next == run->begin || offset % FY_WORD == 0)
                map->solids[count++] = (fy_solid){next, 0, offset, moves[group], false};
            map->solids[count - 1].size += array->end - next;
            offset += array->end - next;
        }
        offset++;
    }
    map->solid_ends[group] = count;
    return offset;
}

static ferry_status place_all(builder *job)
{
    fy_map *map = job->map;
    size_t solids = 0;
    const fy_large *run = job->larges.runs;
    for (size_t i = 0; i < job->larges.array_count; i++) {
        run += job->larges.arrays[i].begin > run->end;
        solids += run->fate == FY_SOLID;
    }
    if (solids && !(map->solids = fy_map_take(map, solids * sizeof *map->solids, false)))
        return FERRY_ERROR_HOST_MEMORY;

    map->residents_end = fy_place_owned(map, FERRY_SITE_RESIDENT, map->origin);
    map->begin = fy_round_up(map->residents_end, FY_CELL_SPAN);
    map->results_end = fy_round_up(place_solids(job, FY_RESULT_SOLIDS, map->begin), FY_LARGE_ALIGN);
    const size_t packed_end =
        place_parts(job, place_solids(job, FY_TWO_WAY_SOLIDS, map->results_end));
    map->end = fy_round_up(place_solids(job, FY_INPUT_SOLIDS, packed_end), FY_TOKEN);
    map->scratch = map->end + (map->empty_count ? map->empty_count + 1 : 0) * FY_TOKEN;
    map->limit = fy_place_owned(map, FERRY_SITE_SCRATCH, map->scratch);
    return FERRY_OK;
}

/* ---- Tables ---------------------------------------------------------------------------------- */

static void *carve(char **next, size_t size)
{
    *next += size;
    return *next - size;
}

static void clear_bytes(void *bytes, size_t begin, size_t end)
{
    memset((char *)bytes + begin, 0, end - begin);
}

/* One allocation, whose start is zeroed. */
static ferry_status take_tables(builder *job)
{
    fy_map *map = job->map;
    const size_t entries =
        (size_t)4 << fy_highest(job->leaf_count + job->leaf_count / 4 + (job->leaf_count == 0));
    const size_t zeroed =
        entries * sizeof(fy_index_entry) + fy_ones(job->planes) * fy_plane_size(map);
    const size_t mask_size = job->needs_mask ? fy_packed_words(map) : 0;
    char *next =
        fy_map_take(map, zeroed + map->cell_count * (sizeof(fy_cell) + FY_WORD) + mask_size, false);
    if (!next)
        return FERRY_ERROR_HOST_MEMORY;
    fy_parallel_for(job->options.threads, zeroed, 64 * FY_KIB, clear_bytes, next);

    map->index_mask = entries - 1;
    map->index_shift = 64 - (unsigned)fy_lowest(entries);
    map->index = carve(&next, entries * sizeof(fy_index_entry));
    FY_EACH_BIT (plane, 0, job->planes)
        map->planes[plane] = carve(&next, fy_plane_size(map));
    map->cells = carve(&next, map->cell_count * sizeof(fy_cell));
    map->hosts = carve(&next, map->cell_count * FY_WORD);
    map->mask = job->needs_mask ? carve(&next, mask_size) : NULL;
    return FERRY_OK;
}

static void fill_index(const builder *job)
{
    fy_map *map = job->map;
    for (const fy_part *part = job->parts; part < job->parts + job->part_count; part++) {
        if (!part->cells)
            continue;
        fy_index_entry *entry = fy_index_entry_for(map, part->host);
        if (entry->key)
            entry->present = 0;
        else
            *entry = (fy_index_entry){part->host | (FY_LEAF_SPAN - 1), part->cells,
                                      (uint32_t)part->first_cell};
    }
    /* Padding may lie over a solid's ends. */
    for (size_t i = 0; i < fy_solid_count(map); i++) {
        fy_index_entry_for(map, map->solids[i].host)->present = 0;
        fy_index_entry_for(map, map->solids[i].host + map->solids[i].size - 1)->present = 0;
    }
}

/* Whoever has the first parts fills the index too. */
static void fill_parts(void *context, size_t begin, size_t end)
{
    const builder *job = context;
    const fy_part *all_end = job->parts + job->part_count;
    fy_marker marker = fy_marker_for(job->marks);
    if (begin == 0)
        fill_index(job);
    for (const fy_part *part = job->parts + begin; part < job->parts + end; part++) {
        const fy_part *next = part + 1;
        if (next + 1 < all_end) {
            __builtin_prefetch(next[1].leaf);
            fy_fetch_part(next, true);
        }
        while (part->cells && next < all_end && !next->cells)
            next++;
        fy_fill_part(job->map, part, next < all_end ? next->offset : job->map->packed_end, &marker,
                     job->fault);
    }
}

static ferry_status keep_notes(builder *job, fy_list list, fy_notes *kept, bool addresses_only)
{
    fy_notes notes;
    FY_TRY(fy_notes_sort(&notes, &job->marks->lists[list], &job->marks->arena));
    if (notes.count == 0)
        return FERRY_OK;
    for (size_t i = 0; addresses_only && i < notes.count; i++)
        notes.items[i].site = NULL;
    fy_notes_unique(&notes);
    if (!(kept->items = fy_map_take(job->map, notes.count * sizeof(fy_note), false)))
        return FERRY_ERROR_HOST_MEMORY;
    memcpy(kept->items, notes.items, notes.count * sizeof(fy_note));
    kept->count = notes.count;
    return FERRY_OK;
}

static ferry_status list_empties(builder *job)
{
    fy_map *map = job->map;
    fy_notes notes;
    FY_TRY(fy_notes_sort(&notes, &job->marks->lists[FY_EMPTIES], &job->marks->arena));
    size_t count = 0;
    for (size_t i = 0; i < notes.count; i++)
        count += i == 0 || notes.items[i].address != notes.items[i - 1].address;
    if (count > 0 && !(map->empties = fy_map_take(map, count * sizeof *map->empties, false)))
        return FERRY_ERROR_HOST_MEMORY;
    for (size_t i = 0; i < notes.count; i++) {
        if (i == 0 || notes.items[i].address != notes.items[i - 1].address)
            map->empties[map->empty_count++] = (fy_empty){.address = notes.items[i].address};
        map->empties[map->empty_count - 1].lines++;
    }
    return FERRY_OK;
}

static ferry_status survey_all(builder *job, fy_notes specials)
{
    fy_marks *marks = job->marks;
    fy_notes untagged;
    FY_TRY(fy_notes_sort(&untagged, &marks->lists[FY_ALIGNED], &marks->arena));
    for (size_t i = 0; i < untagged.count; i++)
        marks->shapes.most_aligned = fy_max(marks->shapes.most_aligned, untagged.items[i].value);
    FY_TRY(fy_join_larges(&job->larges, marks, untagged, job->options.threads));
    for (size_t i = 0; i < untagged.count; i++)
        fy_raise_align(fy_find_leaf(marks, untagged.items[i].address), untagged.items[i].value);
    FY_TRY(fy_survey_all(marks, job->map->loops, job->map->has_cursors, job->options.threads,
                         &job->leaves, &job->leaf_count));
    bool covered = false;
    FY_TRY(fy_settle_larges(&job->larges, marks, specials, job->options.threads, &covered));
    return covered ? fy_sorted_leaves(marks, &job->leaves, &job->leaf_count) : FERRY_OK;
}

ferry_status fy_build_map(fy_map *map, fy_marks *marks, fy_build_options options, fy_fault *fault)
{
    *map = (fy_map){.loops = options.loops,
                    .origin = options.origin,
                    .align = FY_LARGE_ALIGN,
                    .visits = marks->visits,
                    .has_loose_types = marks->has_loose_types,
                    .has_cursors = options.with_cursors || fy_marks_have_cursors(marks)};
    builder job = {map, marks, options, .fault = fault};
    fy_notes specials;
    FY_TRY(fy_notes_sort(&specials, &marks->lists[FY_SPECIALS], &marks->arena));
    FY_TRY(fy_list_specials(map, specials, fault));
    FY_TRY(list_empties(&job));
    FY_TRY(keep_notes(&job, FY_RESULTS, &map->results, false));
    FY_TRY(keep_notes(&job, FY_FIXED_BYTES, &map->fixed_bytes, true));
    FY_TRY(survey_all(&job, specials));

    FY_TRY(cut_into_parts(&job));
    fy_parallel_for(options.threads, job.part_count, 4 * (size_t)LEAVES_AT_ONCE, measure_parts,
                    &job);
    pass_alignment_back(&job);
    FY_TRY(place_all(&job));

    FY_TRY(take_tables(&job));
    fy_parallel_for(options.threads, job.part_count, LEAVES_AT_ONCE, fill_parts, &job);
    FY_TRY(fy_first_error_raise(&marks->error));
    FY_TRY(keep_notes(&job, FY_STRETCHES, &map->stretches, true));
    fy_locate_specials(map, options.threads, fault);
    if (!fault->kind)
        fy_check_map(map);
    return FERRY_OK;
}
