#include "mirror/transfer/leave.h"

#include "mirror/trace/site.h"
#include "mirror/transfer/guard.h"
#include "mirror/transfer/skim.h"
#include "os/parallel.h"

/* Spreads each set bit along the ties, one way. Bit i of `tied` joins bits i and i + 1. */
static uint64_t spread_along(uint64_t bits, uint64_t tied, bool upwards)
{
    for (size_t step = 1; step < 64 && bits && tied; step *= 2) {
        bits |= upwards ? (bits & tied) << step : bits >> step & tied;
        tied &= tied >> step;
    }
    return bits;
}

static void keep_arrays_whole(uint64_t *stays, const uint64_t *tied, size_t count)
{
    for (size_t at = 0; at < count; at++)
        stays[at] = spread_along(stays[at] | (at ? (stays[at - 1] & tied[at - 1]) >> 63 : 0),
                                 tied[at], true);
    for (size_t at = count; at-- > 0;)
        stays[at] = spread_along(stays[at] | (at + 1 < count ? stays[at + 1] << 63 & tied[at] : 0),
                                 tied[at], false);
}

/* Inputs are not retraced, so they stay. */
static bool is_only_input(const fy_map *map, size_t offset, uint8_t sent)
{
    FY_EACH_BIT (byte, 0, map->stretches.count ? sent : 0)
        if (fy_moves_at(map, offset + byte) & FY_BACK)
            return false;
    return map->stretches.count > 0;
}

static bool find_packed(const fy_map *map, uint64_t *bits)
{
    const size_t words = fy_packed_words(map);
    bool any = false;
    if (map->planes[FY_TIED])
        keep_arrays_whole(bits, map->planes[FY_TIED], fy_units(words, 64));
    for (size_t at = 0; at * 64 < words; at++) {
        uint64_t leaving = ~bits[at] & fy_bits_within(at, 0, words);
        FY_EACH_BIT (word, at * 64, leaving) {
            const uint8_t sent = map->mask ? map->mask[word] : FY_WHOLE;
            if (!sent || is_only_input(map, map->packed_begin + word * FY_WORD, sent))
                leaving ^= UINT64_C(1) << word % 64;
        }
        bits[at] = leaving;
        any |= leaving != 0;
    }
    return any;
}

static ferry_status find_unreached(fy_retrace *retrace, uint64_t **leaving)
{
    fy_map *map = (fy_map *)&retrace->image->moving.map;
    uint64_t *bits = fy_arena_take(&retrace->arena, retrace->bitmap_words, sizeof *bits);
    if (!bits)
        return FERRY_ERROR_HOST_MEMORY;
    memset(bits, 0, retrace->bitmap_words * sizeof *bits);
    fy_settle_borders(retrace);
    const size_t packed = fy_word_index(map, map->packed_begin) / 64;
    memcpy(bits + packed, retrace->reached + packed,
           fy_units(fy_packed_words(map), 64) * sizeof *bits);
    bool any = find_packed(map, bits + packed);
    if (any && !map->mask) {
        uint8_t *mask = fy_map_take(map, fy_packed_words(map), false);
        if (!mask)
            return FERRY_ERROR_HOST_MEMORY;
        map->mask = memset(mask, FY_WHOLE, fy_packed_words(map));
    }

    for (size_t i = 0; i < map->solid_ends[FY_TWO_WAY_SOLIDS]; i++) {
        const fy_solid *solid = &map->solids[i];
        const size_t first = fy_word_index(map, solid->offset);
        const size_t end = fy_word_index(map, solid->offset + solid->size - 1) + 1;
        if (solid->has_left || fy_any_bit(retrace->reached, first, end))
            continue;
        any = true;
        for (size_t at = first / 64; at * 64 < end; at++)
            bits[at] |= fy_bits_within(at, first, end);
    }
    *leaving = any ? bits : NULL;
    return FERRY_OK;
}

ferry_status fy_find_leaving(fy_retrace *retrace, uint64_t **leaving)
{
    FY_TRY(find_unreached(retrace, leaving));
    if (!*leaving || !retrace->skipped_inputs)
        return FERRY_OK;
    FY_TRY(fy_retrace_inputs(retrace));
    return find_unreached(retrace, leaving);
}

/* The device knows an empty array at the end of a neighbour by that end, and not by a token. */
static void keep_places_of_empties(fy_map *map)
{
    for (size_t i = 0; i < map->empty_count; i++) {
        size_t offset = 0;
        if (fy_map_find(map, map->empties[i].address, &offset) == FY_END)
            map->empties[i].offset = offset;
    }
}

void fy_let_leave(fy_map *map, const uint64_t *leaving)
{
    keep_places_of_empties(map);
    const uint64_t *packed = leaving + fy_word_index(map, map->packed_begin) / 64;
    for (size_t at = 0; at * 64 < fy_packed_words(map); at++) {
        FY_EACH_BIT (word, at * 64, packed[at])
            map->mask[word] = 0;
        for (size_t plane = 0; packed[at] && plane < FY_MAP_PLANES; plane++)
            if (map->planes[plane])
                map->planes[plane][at] &= ~packed[at];
    }
    for (size_t i = 0; i < fy_solid_count(map); i++)
        map->solids[i].has_left |= fy_bit(leaving, fy_word_index(map, map->solids[i].offset));
    size_t kept = 0;
    for (size_t i = 0; i < map->special_count; i++) {
        const size_t offset = map->specials[i].offset;
        if (!fy_bit(leaving, fy_word_index(map, offset)) &&
            !fy_bit(leaving, fy_word_index(map, offset + FY_WORD - 1)))
            map->specials[kept++] = map->specials[i];
        else if (fy_is_packed(map, offset)) /* it may share a word with a neighbour that stays */
            fy_mask_range(map->mask, offset - map->packed_begin,
                          offset - map->packed_begin + FY_WORD, false);
    }
    map->special_count = kept;
    map->has_lost_objects = true;
}

/* ---- Leaving late ---------------------------------------------------------------------------- */

/* Tries the checksum on the bytes that stay. Those that leave are not read, and count as zeros. */
static ferry_status account_for_chunk(fy_image *image, size_t index, const uint64_t *leaving,
                                      fy_checksum *checksum, fy_fault *left)
{
    fy_chunk host;
    uint8_t free[FY_CHUNK_WORDS] = {0};
    fy_chunk_open(&host, &image->moving.map, index, FY_CHECKED, FY_EVERYWHERE);
    for (size_t cell = 0; cell < host.count / FY_CELL_WORDS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, leaving[index * FY_CHUNK_CELLS + cell]) {
            free[word] = host.mask[word];
            host.mask[word] = 0;
            host.is_full = false;
        }
    fy_chunk_gather(&host);
    for (size_t word = 0; word < host.count; word++)
        host.mask[word] |= free[word];
    return fy_reconcile_with_device(image, &host, free, checksum, left);
}

static bool is_readable_without(const fy_retrace *retrace, const uint64_t *leaving)
{
    const fy_map *map = &retrace->image->moving.map;
    for (size_t at = 0; at < map->cell_count; at++) {
        const size_t first = map->cells[at].offset;
        const size_t size = fy_readable_from(retrace->readable, map->hosts[at])
                                ? 0
                                : fy_ones(map->cells[at].room) * FY_WORD;
        for (size_t offset = first; offset < first + size; offset++)
            if (fy_is_packed_and_sent(map, offset) && fy_moves_at(map, offset) & FY_BACK &&
                !fy_bit(leaving, fy_word_index(map, offset)))
                return false;
    }
    for (size_t i = map->solid_ends[FY_RESULT_SOLIDS]; i < map->solid_ends[FY_TWO_WAY_SOLIDS];
         i++) {
        const fy_solid *solid = &map->solids[i];
        if (!solid->has_left && !fy_bit(leaving, fy_word_index(map, solid->offset)) &&
            fy_readable_from(retrace->readable, solid->host) < solid->size)
            return false;
    }
    return true;
}

/* Whether the host has written to any of what would leave, as an allocator does. */
static ferry_status find_reuse(fy_image *image, const uint64_t *leaving, bool *found)
{
    const fy_map *map = &image->moving.map;
    fy_fault left = {0};
    FY_TRY(fy_probe(map, fy_returning(map), FY_CHECKED, &left));
    for (size_t index = 0; !left.kind && index < fy_chunk_count(map); index++) {
        fy_chunk host;
        uint8_t free[FY_CHUNK_WORDS];
        fy_checksum trial = image->moving.checksums[index];
        const fy_window window = fy_chunk_window(map, index);
        const size_t first = fy_word_index(map, window.begin);
        if (window.end <= map->results_end ||
            !fy_any_bit(leaving, first, fy_word_index(map, window.end)))
            continue;
        fy_chunk_read_checked(&host, map, index);
        for (size_t word = 0; word < host.count; word++)
            free[word] = fy_bit(leaving, first + word) ? 0 : FY_WHOLE;
        FY_TRY(fy_reconcile_with_device(image, &host, free, &trial, &left));
    }
    *found = left.kind != FY_NO_FAULT;
    return FERRY_OK;
}

static ferry_status try_leaving(fy_image *image, fy_retrace *retrace, fy_leaving_rule rule,
                                bool *any_left)
{
    fy_layer *layer = &image->moving;
    uint64_t *leaving = NULL;
    FY_TRY(fy_retrace_prepare(retrace));
    FY_TRY(fy_retrace_run(retrace));
    if (!retrace->fault.kind)
        FY_TRY(fy_find_leaving(retrace, &leaving));
    bool goes_on = leaving && is_readable_without(retrace, leaving);
    if (goes_on && rule == FY_IF_REUSED)
        FY_TRY(find_reuse(image, leaving, &goes_on));
    if (!goes_on)
        return FERRY_OK;

    const size_t first = fy_chunk_index(&layer->map, layer->map.results_end);
    const size_t end = fy_units(layer->map.packed_end - layer->map.begin, FY_CHUNK);
    fy_checksum *checksums = fy_arena_take(&retrace->arena, end, sizeof *checksums);
    if (!checksums)
        return FERRY_ERROR_HOST_MEMORY;
    memcpy(checksums, layer->checksums, end * sizeof *checksums);
    for (size_t index = first; index < end && rule != FY_ALWAYS; index++) {
        fy_fault left;
        FY_TRY(account_for_chunk(image, index, leaving, &checksums[index], &left));
        if (left.kind && rule == FY_IF_ALL_ELSE_IS_UNCHANGED)
            return FERRY_OK;
    }
    memcpy(layer->checksums, checksums, end * sizeof *checksums);
    fy_let_leave(&layer->map, leaving);
    *any_left = true;
    return FERRY_OK;
}

ferry_status fy_let_leave_late(fy_image *image, const fy_roots *roots, fy_leaving_rule rule,
                               fy_fault_kind why, bool *any_left)
{
    fy_readable *readable = fy_readable_snapshot();
    fy_retrace retrace = {image, roots, readable, .trusts_host = true,
                          .may_mislead = why != FY_NO_FAULT && why != FY_HOST_EDITED};
    *any_left = false;
    const ferry_status status = readable ? try_leaving(image, &retrace, rule, any_left) : FERRY_OK;
    fy_arena_free(&retrace.arena);
    fy_readable_free(readable);
    return status;
}

ferry_status fy_probe_range(fy_image *image, const fy_roots *roots, const fy_map *map,
                            fy_window window, unsigned moves, fy_fault *fault)
{
    bool any_left = false;
    uintptr_t first = 0;
    FY_TRY(fy_probe(map, window, moves, fault));
    fy_map_find_host(map, window.begin, &first);
    if (fault->kind)
        FY_TRY(fy_let_leave_late(image, roots, FY_IF_REUSED, fault->kind, &any_left));
    if (!any_left || fy_offset_of(map, first) == FY_NOWHERE)
        return FERRY_OK;
    *fault = (fy_fault){0};
    return fy_probe(map, window, moves, fault);
}

/* ---- Links to what has left ------------------------------------------------------------------ */

typedef struct link_search {
    const fy_image *image;
    fy_window window;
    fy_fault *fault;
} link_search;

static fy_verdict find_live_link(void *context, fy_line *line)
{
    const link_search *search = context;
    const fy_image *image = search->image;
    const size_t slot = line->slot ? fy_offset_of(&image->moving.map, line->slot) : FY_NOWHERE;
    size_t offset = 0;
    if (slot < search->window.begin || slot >= search->window.end || !fy_site_is_link(line->site) ||
        !line->target)
        return fy_keep_within(image, NULL, line);
    const bool is_cursor = !fy_site_is_followed(line->site) || line->count == 0;
    if (fy_image_find(image, line->target, &offset) < (is_cursor ? FY_EMPTY : FY_SENT))
        fy_report(search->fault, (fy_fault){FY_UNSENT_TARGET, line->slot, .site = line->site});
    return fy_keep_within(image, NULL, line);
}

ferry_status fy_pardon_stale_links(const fy_image *image, const fy_roots *roots, fy_window window,
                                   fy_fault *fault)
{
    if (fault->kind != FY_UNSENT_TARGET || !fault->is_near)
        return FERRY_OK;
    *fault = (fy_fault){0};
    return fy_watch(roots, image->threads,
                    (fy_watcher){find_live_link, .context = &(link_search){image, window, fault}});
}
