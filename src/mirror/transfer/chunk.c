#include "mirror/transfer/chunk.h"

#include "mirror/trace/site.h"
#include "os/checkers.h"

static fy_window window_of(const fy_chunk *chunk)
{
    return (fy_window){chunk->begin, chunk->end};
}

static fy_window packed_part(const fy_chunk *chunk)
{
    return fy_overlap(window_of(chunk),
                      (fy_window){chunk->map->packed_begin, chunk->map->packed_end});
}

static void set_bytes(fy_chunk *chunk, size_t offset, size_t size, bool set)
{
    const fy_window part = fy_overlap(window_of(chunk), (fy_window){offset, offset + size});
    fy_mask_range(chunk->mask, part.begin - chunk->begin, part.end - chunk->begin, set);
    chunk->is_full =
        set ? part.end - part.begin == FY_CHUNK : chunk->is_full && part.begin == part.end;
}

static void choose_solids(fy_chunk *chunk, unsigned moves)
{
    const fy_map *map = chunk->map;
    FY_EACH_SOLID (solid, map, window_of(chunk)) {
        if (!solid->has_left && solid->moves & moves) {
            set_bytes(chunk, solid->offset, solid->size, true);
            chunk->is_two_way &= solid->moves == FY_BOTH_WAYS;
        }
    }
}

static void choose_packed(fy_chunk *chunk, unsigned moves)
{
    const fy_map *map = chunk->map;
    const fy_window part = packed_part(chunk);
    chunk->first_cell = chunk->end_cell = 0;
    if (part.begin == part.end)
        return;
    chunk->first_cell = fy_cell_at(map, part.begin);
    chunk->end_cell = fy_cell_at(map, part.end - 1) + 1;
    if (map->mask)
        memcpy(chunk->mask + (part.begin - chunk->begin) / FY_WORD,
               map->mask + (part.begin - map->packed_begin) / FY_WORD,
               (part.end - part.begin) / FY_WORD);
    else
        set_bytes(chunk, part.begin, part.end - part.begin, true);

    const fy_note *stretch = fy_stretches_from(map, part.begin);
    for (; stretch && stretch < map->stretches.items + map->stretches.count &&
           stretch->address < part.end;
         stretch++) {
        if (stretch->value % FY_MOVES & moves)
            chunk->is_two_way = false;
        else
            set_bytes(chunk, stretch->address, stretch->value / FY_MOVES, false);
    }
}

static void leave_out_slots(fy_chunk *chunk)
{
    const fy_map *map = chunk->map;
    FY_EACH_SPECIAL (special, map, window_of(chunk))
        if (special->site->kind != FERRY_SITE_KEEP)
            set_bytes(chunk, special->offset, FY_WORD, false);
    if (!map->planes[FERRY_HIDDEN_])
        return;
    uint64_t hidden[FY_CHUNK_CELLS];
    fy_chunk_plane(chunk, map->planes[FERRY_HIDDEN_], hidden);
    for (size_t cell = 0; cell < FY_CHUNK_CELLS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, hidden[cell])
            chunk->mask[word] = 0;
    chunk->is_full = false;
}

void fy_chunk_open(fy_chunk *chunk, const fy_map *map, size_t index, unsigned moves,
                   fy_window window)
{
    const fy_window own = fy_chunk_window(map, index);
    chunk->map = map;
    chunk->index = index;
    chunk->begin = own.begin;
    chunk->end = own.end;
    chunk->count = fy_units(own.end - own.begin, FY_CELL_SPAN) * FY_CELL_WORDS;
    chunk->moves = moves;
    chunk->window = fy_overlap(own, window);
    chunk->is_full = false;
    chunk->is_two_way = true;
    chunk->may_be_freed = true;
    chunk->mask = chunk->mask_room + FY_MARGIN;
    chunk->words = chunk->word_room + FY_MARGIN;
    memset(chunk->mask_room, 0, chunk->count + 2 * (size_t)FY_MARGIN);
    choose_solids(chunk, moves);
    choose_packed(chunk, moves);
    leave_out_slots(chunk);

    const fy_window within = chunk->window;
    const bool is_cut = within.begin > own.begin || within.end < own.end;
    if (is_cut) {
        set_bytes(chunk, own.begin, within.begin - own.begin, false);
        set_bytes(chunk, within.end, FY_CHUNK, false);
        /* A cut through bytes that are not two-way makes no difference to the checksum. */
        chunk->is_two_way &= within.begin <= fy_max(own.begin, map->results_end) &&
                             within.end >= fy_min(own.end, map->packed_end);
    }
    fy_chunk_plane(chunk, map->planes[FERRY_LINKS_], chunk->links);
    if (is_cut || map->stretches.count) {
        uint64_t whole[FY_CHUNK_CELLS];
        map->loops->match_bytes(whole, chunk->mask, chunk->count / FY_CELL_WORDS, FY_WHOLE);
        for (size_t cell = 0; cell < chunk->count / FY_CELL_WORDS; cell++)
            chunk->links[cell] &= whole[cell];
    }
}

void fy_chunk_plane(const fy_chunk *chunk, const uint64_t *plane, uint64_t bits[FY_CHUNK_CELLS])
{
    const fy_window part = packed_part(chunk);
    memset(bits, 0, FY_CHUNK_CELLS * sizeof *bits);
    if (plane && part.begin < part.end)
        memcpy(bits + (part.begin - chunk->begin) / FY_CELL_SPAN,
               plane + (part.begin - chunk->map->packed_begin) / FY_CELL_SPAN,
               fy_units(part.end - part.begin, FY_CELL_SPAN) * sizeof *bits);
}

static void expect_packed(fy_chunk *chunk)
{
    const fy_map *map = chunk->map;
    fy_ahead *ahead = &chunk->ahead;
    const size_t word = (chunk->end - map->packed_begin) / FY_WORD;
    if (map->mask)
        fy_expect(ahead, (uintptr_t)map->mask + word, FY_CHUNK_WORDS);
    if (map->planes[FERRY_LINKS_])
        fy_expect(ahead, (uintptr_t)map->planes[FERRY_LINKS_] + word / 8, FY_CHUNK_WORDS / 8);
    size_t at = chunk->end_cell;
    for (; at < map->cell_count && map->cells[at].offset < chunk->end + FY_CHUNK; at++)
        fy_expect(ahead, map->hosts[at], FY_CELL_SPAN);
    fy_expect(ahead, (uintptr_t)&map->cells[at], (at - chunk->end_cell) * sizeof *map->cells);
    fy_expect(ahead, (uintptr_t)&map->hosts[at], (at - chunk->end_cell) * sizeof *map->hosts);
}

/* Lists what the next chunk will read. */
static void look_ahead(fy_chunk *chunk)
{
    const fy_map *map = chunk->map;
    fy_ahead *ahead = &chunk->ahead;
    const fy_window next = {chunk->end, chunk->end + FY_CHUNK};
    ahead->count = ahead->taken = 0;
    if (chunk->end_cell > 0 && chunk->end < map->packed_end)
        expect_packed(chunk);
    FY_EACH_SOLID (solid, map, next) {
        const fy_window part = fy_solid_within(solid, next);
        fy_expect(ahead, solid->host + (part.begin - solid->offset), part.end - part.begin);
    }
}

static void clear_gaps(fy_chunk *chunk)
{
    const fy_loops *loops = chunk->map->loops;
    uint64_t whole[FY_CHUNK_CELLS];
    if (chunk->is_full)
        return;
    if (chunk->first_cell != chunk->end_cell) {
        loops->keep(chunk->words, chunk->mask, chunk->count);
        return;
    }
    /* Solids have gaps only at their ends. */
    loops->match_bytes(whole, chunk->mask, chunk->count / FY_CELL_WORDS, FY_WHOLE);
    for (size_t first = 0; first < chunk->count; first += FY_CELL_WORDS)
        if (~whole[first / FY_CELL_WORDS])
            loops->keep(chunk->words + first, chunk->mask + first, FY_CELL_WORDS);
}

static void read_host(fy_chunk *chunk)
{
    const fy_map *map = chunk->map;
    const size_t cells = chunk->end_cell - chunk->first_cell;
    map->loops->gather(chunk->words, chunk->is_full ? NULL : chunk->mask, chunk->begin,
                       map->cells + chunk->first_cell, map->hosts + chunk->first_cell, cells,
                       fy_take_fetches(&chunk->ahead, cells ? FY_GATHER_SHARE : 0));

    FY_EACH_SOLID (solid, map, window_of(chunk)) {
        const fy_window part = fy_solid_within(solid, chunk->window);
        if (!solid->has_left && solid->moves & chunk->moves && part.begin < part.end &&
            chunk->mask[(part.begin - chunk->begin) / FY_WORD] |
                chunk->mask[(part.end - 1 - chunk->begin) / FY_WORD] |
                !fy_is_plain_word(map, part.begin))
            memcpy((char *)chunk->words + (part.begin - chunk->begin),
                   (const char *)solid->host + (part.begin - solid->offset), part.end - part.begin);
    }
}

void fy_chunk_gather(fy_chunk *chunk)
{
    look_ahead(chunk);
    if (chunk->may_be_freed)
        fy_begin_doubtful_reads();
    read_host(chunk);
    if (chunk->may_be_freed)
        fy_end_doubtful_reads();
    fy_vouch_for(chunk->words, chunk->count * FY_WORD); /* some are padding */
    clear_gaps(chunk);
}

FY_DOUBTFUL_READS uintptr_t fy_read_slot(const fy_special *special)
{
    typedef uintptr_t __attribute__((may_alias, aligned(1))) any_word;
    fy_begin_doubtful_reads();
    const uintptr_t value = *(const volatile any_word *)special->slot;
    fy_end_doubtful_reads();
    return value;
}

void fy_chunk_read_checked(fy_chunk *chunk, const fy_map *map, size_t index)
{
    fy_chunk_open(chunk, map, index, FY_CHECKED, FY_EVERYWHERE);
    fy_chunk_gather(chunk);
}

uintptr_t fy_chunk_host(const fy_chunk *chunk, size_t byte)
{
    uintptr_t address = 0;
    fy_map_find_host(chunk->map, chunk->begin + byte, &address);
    return address;
}
