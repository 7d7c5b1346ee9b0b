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
    FY_EACH_SOLID(solid, map, window_of(chunk))
    {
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
    FY_EACH_SPECIAL(special, map, window_of(chunk))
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
    for (size_t cell = 0; (is_cut || map->stretches.count) && cell < FY_CHUNK_CELLS; cell++)
        FY_EACH_BIT (word, 0, chunk->links[cell])
            chunk->links[cell] ^= (uint64_t)(chunk->mask[cell * FY_CELL_WORDS + word] != FY_WHOLE)
                                  << word;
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

void fy_chunk_gather(fy_chunk *chunk)
{
    const fy_map *map = chunk->map;
    map->loops->gather(chunk->words, chunk->is_full ? NULL : chunk->mask, chunk->begin,
                       map->cells + chunk->first_cell, map->hosts + chunk->first_cell,
                       chunk->end_cell - chunk->first_cell);

    FY_EACH_SOLID(solid, map, window_of(chunk))
    {
        const fy_window part = fy_solid_within(solid, chunk->window);
        if (!solid->has_left && solid->moves & chunk->moves && part.begin < part.end &&
            chunk->mask[(part.begin - chunk->begin) / FY_WORD] |
                chunk->mask[(part.end - 1 - chunk->begin) / FY_WORD] |
                !fy_is_plain_word(map, part.begin))
            memcpy((char *)chunk->words + (part.begin - chunk->begin),
                   (const char *)solid->host + (part.begin - solid->offset), part.end - part.begin);
    }
    fy_vouch_for(chunk->words, chunk->count * FY_WORD); /* some are padding */
    if (!chunk->is_full)
        map->loops->keep(chunk->words, chunk->mask, chunk->count);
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

/* ---- Links ----------------------------------------------------------------------------------- */

/* Constants are laid out before the rest, and so lead only to each other. */
static uintptr_t general_link(const fy_image *image, const fy_chunk *chunk, size_t word,
                              uintptr_t target, fy_fault *fault)
{
    size_t offset = 0;
    size_t other = 0;
    const bool is_constant = chunk->map != &image->moving.map;
    const fy_spot spot = is_constant ? fy_map_find(chunk->map, target, &offset)
                                     : fy_image_find(image, target, &offset);
    if (fault && spot < FY_EMPTY)
        fy_report(fault, (fy_fault){is_constant ? FY_ENTANGLED : FY_DANGLING,
                                    .address = fy_chunk_host(chunk, word * FY_WORD)});
    else if (fault && !is_constant && image->constant && spot == FY_SENT &&
             fy_map_find(&fy_layer_at(image, offset < chunk->map->origin ? SIZE_MAX : 0)->map,
                         target, &other) == FY_END)
        fy_report(fault, (fy_fault){FY_ENTANGLED, .address = target});
    return spot == FY_OUTSIDE ? ~target | 1 : image->link_base + offset;
}

/* Whether an address with room at `offset` is sent, or is plainly the end of what is. */
FY_INLINE bool is_good_cursor(const fy_map *map, uintptr_t target, size_t offset)
{
    const size_t byte = offset - map->packed_begin;
    return offset != FY_NOWHERE && (!map->mask || fy_mask_has(map->mask, byte) ||
                                    (byte > 0 && fy_mask_has(map->mask, byte - 1) &&
                                     fy_quick_offset(map, target - 1) == offset - 1));
}

void fy_translate(const fy_image *image, const fy_chunk *chunk, uintptr_t *words, fy_fault *fault)
{
    if (chunk->first_cell == chunk->end_cell)
        return;
    const fy_map map = *chunk->map; /* so that stores to the words cannot seem to change it */
    const uintptr_t base = image->link_base;
    uint64_t set[FY_CHUNK_CELLS];
    uint64_t cursors[FY_CHUNK_CELLS];
    map.loops->compare(set, words, NULL, chunk->count);
    fy_chunk_plane(chunk, map.planes[FERRY_CURSORS_], cursors);
    for (size_t cell = 0; cell < chunk->count / FY_CELL_WORDS; cell++) {
        const uint64_t links = set[cell] & chunk->links[cell];
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, links & ~cursors[cell]) {
            const size_t offset = fy_quick_offset(&map, words[word]);
            words[word] = FY_RARELY(offset == FY_NOWHERE)
                              ? general_link(image, chunk, word, words[word], NULL)
                              : base + offset;
        }
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, links & cursors[cell]) {
            const size_t offset = fy_quick_offset(&map, words[word]);
            words[word] = FY_RARELY(!is_good_cursor(&map, words[word], offset))
                              ? general_link(image, chunk, word, words[word], fault)
                              : base + offset;
        }
    }
}

fy_checksum fy_measure(const fy_image *image, size_t index)
{
    const fy_map *map = &image->moving.map;
    fy_checksum checksum;
    fy_chunk chunk;
    fy_chunk_read_checked(&chunk, map, index);
    map->loops->sum(checksum.sums, chunk.words, chunk.count);
    fy_translate(image, &chunk, chunk.words, NULL);
    checksum.sums[FY_LINK_SUM] = map->loops->sum_links(chunk.words, chunk.links, chunk.count);
    return checksum;
}
