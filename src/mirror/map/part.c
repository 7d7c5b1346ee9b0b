#include "mirror/map/part.h"

#include "mirror/map/survey.h"

/* Each step here is a loop over a leaf's cells that the compiler can do several at a time. */
typedef struct layout {
    uint64_t own[FY_LEAF_CELLS]; /* the words that belong to the part */
    uint64_t room[FY_LEAF_CELLS];
} layout;

FY_INLINE void find_own(layout *cells, const fy_part *part)
{
    memset(cells->own, 0xff, sizeof cells->own);
    for (size_t cell = 0; part->end - part->first != FY_LEAF_WORDS && cell < FY_LEAF_CELLS;
         cell++) {
        const bool any =
            part->first < (cell + 1) * FY_CELL_WORDS && part->end > cell * FY_CELL_WORDS;
        cells->own[cell] = any ? fy_bits_within(cell, part->first, part->end) : 0;
    }
}

/* Widens each bit to its aligned group of `group` bits. */
FY_INLINE void widen(uint64_t room[FY_LEAF_CELLS], size_t group)
{
    size_t half = 1;
    for (; half < group && half < FY_CELL_WORDS; half *= 2) {
        const uint64_t lower = UINT64_MAX / ((UINT64_C(1) << half) + 1);
        for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
            room[cell] |= (room[cell] >> half & lower) | (room[cell] & lower) << half;
    }
    for (; half < group; half *= 2)
        for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
            room[cell] |= room[cell ^ half / FY_CELL_WORDS];
}

/* The sent words, the word after each end, and what the alignment adds. True if the word after an
 * end lies in the next leaf. */
FY_INLINE bool find_room(layout *cells, const fy_part *part)
{
    const fy_survey *survey = fy_survey_of(part->leaf);
    find_own(cells, part);
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
        cells->room[cell] =
            (survey->sent[cell] & cells->own[cell]) | (survey->ends[cell] & cells->own[cell]) << 1;
    for (size_t cell = 1; cell < FY_LEAF_CELLS; cell++)
        cells->room[cell] |= (survey->ends[cell - 1] & cells->own[cell - 1]) >> 63;
    widen(cells->room, part->align / FY_WORD);
    return (survey->ends[FY_LEAF_CELLS - 1] & cells->own[FY_LEAF_CELLS - 1]) >> 63;
}

void fy_fetch_part(const fy_part *part, bool all)
{
    const fy_survey *survey = fy_survey_of(part->leaf);
    fy_fetch_bytes(part->leaf, offsetof(fy_leaf, tags) + offsetof(fy_survey, planes));
    if (!all)
        return;
    FY_EACH_BIT (plane, 0, part->planes)
        fy_fetch_bytes(survey->planes[plane], sizeof survey->planes[plane]);
    if (part->leaf->paints[FY_TWO_WAY])
        fy_fetch_bytes(part->leaf->paints[FY_TWO_WAY], FY_LEAF_WORDS);
}

FY_INLINE void measure_part(bool vector, fy_part *part)
{
    (void)vector;
    const fy_survey *survey = fy_survey_of(part->leaf);
    layout cells;
    if (!part->align)
        part->align = (uint16_t)fy_max(part->leaf->align, FY_WORD);
    part->needs_gap = find_room(&cells, part);
    part->reaches_start = part->first == 0 && !part->begins_array && fy_bit(survey->sent, 0);
    part->reaches_end =
        part->end == FY_LEAF_WORDS && !part->ends_array && fy_bit(survey->sent, FY_LEAF_WORDS - 1);

    uint64_t padding = 0;
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
        padding |= cells.room[cell] & ~(survey->whole[cell] & cells.own[cell]);
    part->has_padding = padding != 0;
    uint32_t present = 0;
    size_t words = 0;
#pragma GCC unroll 32
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++) {
        present |= (uint32_t)(cells.room[cell] != 0) << cell;
        words += fy_ones(cells.room[cell]);
    }
    part->cells = present;
    part->words = (uint16_t)words;
    part->planes = part->leaf->used_planes;
}

FY_TWICE(measure_part, (fy_part * part), part)

void fy_measure_part(fy_part *part, const fy_loops *loops)
{
    FY_CHOOSE(loops, measure_part)(part);
}

/* ---- Filling --------------------------------------------------------------------------------- */

/* Neighbouring parts share the first and last words of the bitmap. */
FY_INLINE void fill_plane(bool vector, const fy_map *map, const fy_part *part, const layout *cells,
                          size_t plane)
{
    const uint64_t *bits = fy_survey_of(part->leaf)->planes[plane];
    const size_t first = (part->offset - map->packed_begin) / FY_WORD;
    uint64_t packed[FY_LEAF_CELLS + 2];
    uint64_t pending = 0;
    size_t at = first % 64;
    FY_EACH_BIT (cell, 0, part->cells) {
        const uint64_t own = fy_pack_bits(vector, bits[cell] & cells->own[cell], cells->room[cell]);
        const size_t next = at + fy_ones(cells->room[cell]);
        packed[at / 64] = pending |= own << at % 64;
        pending = next / 64 != at / 64 ? own >> 1 >> (63 - at % 64) : pending;
        at = next;
    }
    uint64_t *to = map->planes[plane] + first / 64;
    if (at >= 64) {
        fy_or_shared(to, packed[0]);
        memcpy(to + 1, packed + 1, (at / 64 - 1) * sizeof *to);
    }
    fy_or_shared(to + at / 64, pending);
}

FY_INLINE void fill_mask(const fy_map *map, const fy_part *part, const layout *cells, size_t until)
{
    const fy_leaf *leaf = part->leaf;
    const uint8_t *painted = (const uint8_t *)leaf->paints[FY_TWO_WAY];
    uint8_t merged[FY_LEAF_WORDS];
    if (!painted || leaf->paints[FY_INPUT] || leaf->paints[FY_RESULT] ||
        part->end - part->first != FY_LEAF_WORDS) {
        painted = memset(merged, 0, sizeof merged);
        for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++) {
            const uint8_t *own = (const uint8_t *)leaf->paints[paint];
            for (size_t at = part->first, end = own ? part->end : 0; at < end; at++)
                merged[at] |= own[at];
        }
    }
    uint64_t whole[FY_LEAF_CELLS];
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
        whole[cell] = fy_survey_of(leaf)->whole[cell] & cells->own[cell];

    uint8_t packed[FY_LEAF_WORDS + FY_CELL_WORDS];
    map->loops->pack_mask(packed, painted, whole, cells->room);
    uint8_t *to = map->mask + (part->offset - map->packed_begin) / FY_WORD;
    memcpy(to, packed, part->words);
    memset(to + part->words, 0, (until - part->offset) / FY_WORD - part->words);
}

/* A slot must be sent in full. */
FY_INLINE void check_slots(const fy_part *part, fy_fault *fault)
{
    const fy_survey *survey = fy_survey_of(part->leaf);
    FY_EACH_BIT (plane, 0, part->planes & ~(1U << FY_TIED)) {
        const uint64_t *slots = survey->planes[plane];
        uint64_t any = 0;
        for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
            any |= slots[cell] & ~survey->whole[cell];
        for (size_t cell = 0; any && cell < FY_LEAF_CELLS; cell++)
            FY_EACH_BIT (word, cell * FY_CELL_WORDS, slots[cell] & ~survey->whole[cell])
                if (fy_sent_bytes(part->leaf, word) != FY_WHOLE)
                    fy_report(fault,
                              (fy_fault){FY_FIELD_OUTSIDE, .address = part->host + word * FY_WORD});
    }
}

/* ---- Directions ------------------------------------------------------------------------------ */

typedef struct stretching {
    fy_marker *marker;
    size_t begin, end;
    unsigned moves;
} stretching;

/* Bytes that are not sent go with any direction, so a stretch runs on over them. */
static void add_bytes(stretching *open, size_t offset, size_t size, unsigned moves)
{
    if (moves != open->moves) {
        if (open->moves != FY_BOTH_WAYS)
            fy_add_note(
                open->marker, FY_STRETCHES,
                (fy_note){open->begin, (open->end - open->begin) * FY_MOVES + open->moves, NULL});
        open->begin = offset;
        open->moves = moves;
    }
    open->end = offset + size;
}

static uint8_t painted(const fy_leaf *leaf, fy_paint paint, size_t word)
{
    return leaf->paints[paint] ? ((const uint8_t *)leaf->paints[paint])[word] : 0;
}

static void add_word(stretching *open, const fy_part *part, size_t word, size_t offset,
                     fy_fault *fault)
{
    const fy_leaf *leaf = part->leaf;
    const fy_survey *survey = fy_survey_of(leaf);
    const unsigned sent = fy_sent_bytes(leaf, word);
    const unsigned own = fy_bit(survey->whole, word) ? FY_WHOLE : painted(leaf, FY_TWO_WAY, word);
    const unsigned checked = own & ~(unsigned)painted(leaf, FY_EXCEPTED, word);
    const unsigned up = checked | painted(leaf, FY_INPUT, word);
    const unsigned back = checked | painted(leaf, FY_RESULT, word);
    if (fy_bit(survey->planes[FERRY_LINKS_], word) && (back & ~checked))
        fy_report(fault, (fy_fault){FY_LINK_IN_RESULT, .address = part->host + word * FY_WORD});

    const bool uniform =
        (!checked || checked == sent) && (!up || up == sent) && (!back || back == sent);
    FY_EACH_BIT (byte, 0, uniform ? sent & (0 - sent) : sent)
        add_bytes(open, offset + byte, uniform ? FY_WORD - byte : 1,
                  (up >> byte & 1) * FY_UP | (back >> byte & 1) * FY_BACK |
                      (checked >> byte & 1) * FY_CHECKED);
}

static void note_stretches(const fy_part *part, const uint64_t *room, fy_marker *marker,
                           fy_fault *fault)
{
    stretching open = {marker, .moves = FY_BOTH_WAYS};
    size_t offset = part->offset;
    FY_EACH_BIT (cell, 0, part->cells)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, room[cell]) {
            if (word >= part->first && word < part->end)
                add_word(&open, part, word, offset, fault);
            offset += FY_WORD;
        }
    add_bytes(&open, offset, 0, FY_BOTH_WAYS);
}

FY_INLINE void fill_part(bool vector, fy_map *map, const fy_part *part, size_t until,
                         fy_marker *marker, fy_fault *fault)
{
    check_slots(part, fault);
    if (!part->cells)
        return;
    layout cells;
    find_room(&cells, part);
    fy_cell *next = map->cells + part->first_cell;
    uintptr_t *next_host = map->hosts + part->first_cell;
    const uintptr_t host = part->host;
    size_t offset = part->offset;
    FY_EACH_BIT (cell, 0, part->cells) {
        *next++ = (fy_cell){cells.room[cell], offset};
        *next_host++ = host + cell * FY_CELL_SPAN;
        offset += fy_ones(cells.room[cell]) * FY_WORD;
    }
    FY_EACH_BIT (plane, 0, part->planes)
        fill_plane(vector, map, part, &cells, plane);
    if (map->mask)
        fill_mask(map, part, &cells, until);
    const fy_leaf *leaf = part->leaf;
    if (leaf->paints[FY_INPUT] || leaf->paints[FY_RESULT] || leaf->paints[FY_EXCEPTED])
        note_stretches(part, cells.room, marker, fault);
}

FY_TWICE(fill_part,
         (fy_map * map, const fy_part *part, size_t until, fy_marker *marker, fy_fault *fault), map,
         part, until, marker, fault)

void fy_fill_part(fy_map *map, const fy_part *part, size_t until, fy_marker *marker,
                  fy_fault *fault)
{
    FY_CHOOSE(map->loops, fill_part)(map, part, until, marker, fault);
}
