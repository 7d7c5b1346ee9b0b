#include "mirror/map/part.h"

#include "mirror/map/survey.h"

/* A cell's words that belong to the part. */
static inline uint64_t own_words(const fy_part *part, size_t cell)
{
    const bool any = part->first < (cell + 1) * FY_CELL_WORDS && part->end > cell * FY_CELL_WORDS;
    return any ? fy_bits_within(cell, part->first, part->end) : 0;
}

/* Widens each bit to its aligned group of `group` bits, up to 64. */
static inline uint64_t widen(uint64_t bits, size_t group)
{
    static const uint64_t lower_halves[] = {
        UINT64_C(0x5555555555555555), UINT64_C(0x3333333333333333), UINT64_C(0x0f0f0f0f0f0f0f0f),
        UINT64_C(0x00ff00ff00ff00ff), UINT64_C(0x0000ffff0000ffff), UINT64_C(0x00000000ffffffff)};
    for (size_t level = 0, half = 1; half < group && half < 64; level++, half *= 2)
        bits |= (bits >> half & lower_halves[level]) | (bits & lower_halves[level]) << half;
    return bits;
}

/* The sent words, the word after each end, and what the alignment adds. True if the word after an
 * end lies in the next leaf. */
static bool find_room(uint64_t room[FY_LEAF_CELLS], const fy_part *part)
{
    const fy_survey *survey = fy_survey_of(part->leaf);
    const size_t group = part->align / FY_WORD;
    uint64_t carry = 0;
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++) {
        const uint64_t own = own_words(part, cell);
        const uint64_t ends = survey->ends[cell] & own;
        room[cell] = widen((survey->sent[cell] & own) | ends << 1 | carry, group);
        carry = ends >> 63;
    }
    for (size_t half = 1; half * FY_CELL_WORDS < group; half *= 2)
        for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
            room[cell] |= room[cell ^ half];
    return carry;
}

void fy_measure_part(fy_part *part)
{
    const fy_survey *survey = fy_survey_of(part->leaf);
    uint64_t room[FY_LEAF_CELLS];
    if (!part->align)
        part->align = (uint16_t)fy_max(part->leaf->align, FY_WORD);
    part->needs_gap = find_room(room, part);
    part->reaches_start = part->first == 0 && !part->begins_array && fy_bit(survey->sent, 0);
    part->reaches_end =
        part->end == FY_LEAF_WORDS && !part->ends_array && fy_bit(survey->sent, FY_LEAF_WORDS - 1);

    uint64_t padding = 0;
    uint32_t cells = 0;
    size_t words = 0;
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++) {
        padding |= room[cell] & ~(survey->whole[cell] & own_words(part, cell));
        cells |= (uint32_t)(room[cell] != 0) << cell;
        words += fy_ones(room[cell]);
    }
    part->has_padding = padding != 0;
    part->cells = cells;
    part->words = (uint16_t)words;
    part->planes = 0;
    for (size_t plane = 0; plane < FY_MAP_PLANES; plane++) {
        uint64_t any = 0;
        for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
            any |= survey->planes[plane][cell];
        part->planes |= (uint8_t)((any != 0) << plane);
    }
}

/* ---- Filling --------------------------------------------------------------------------------- */

/* Neighbouring parts share the first and last words of the bitmap. */
static void fill_plane(const fy_map *map, const fy_part *part, const uint64_t *room, size_t plane)
{
    const uint64_t *bits = fy_survey_of(part->leaf)->planes[plane];
    const size_t first = (part->offset - map->packed_begin) / FY_WORD;
    uint64_t *const start = map->planes[plane] + first / 64;
    uint64_t *to = start;
    uint64_t pending = 0;
    size_t used = first % 64;
    FY_EACH_BIT (cell, 0, part->cells) {
        const uint64_t packed =
            map->loops->pack_bits(bits[cell] & own_words(part, cell), room[cell]);
        pending |= packed << used;
        const size_t total = used + fy_ones(room[cell]);
        if (total >= 64) {
            if (to == start)
                fy_or_shared(to, pending);
            else
                *to = pending;
            to++;
            pending = packed >> 1 >> (63 - used);
        }
        used = total % 64;
    }
    fy_or_shared(to, pending);
}

static void fill_mask(const fy_map *map, const fy_part *part, const uint64_t *room, size_t until)
{
    const fy_leaf *leaf = part->leaf;
    const uint64_t used = FY_WHOLE * UINT64_C(0x0101010101010101);
    uint64_t bytes[FY_LEAF_WORDS / 8];
    const uint8_t *whole = (const uint8_t *)fy_survey_of(leaf)->whole;
    const size_t low = fy_lowest(part->cells) * 8;
    const size_t high = (fy_highest(part->cells) + 1) * 8;
    for (size_t i = low; i < high; i++)
        bytes[i] = fy_spread_all(whole[i]) & used;
    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++) {
        const uint64_t *painted = leaf->paints[paint];
        for (size_t i = low; painted && i < high; i++)
            bytes[i] |= painted[i];
    }
    memset(bytes, 0, part->first);
    memset((uint8_t *)bytes + part->end, 0, FY_LEAF_WORDS - part->end);

    uint8_t packed[FY_LEAF_WORDS + FY_CELL_WORDS];
    size_t count = 0;
    FY_EACH_BIT (cell, 0, part->cells) {
        map->loops->pack_bytes(packed + count, (const uint8_t *)bytes + cell * FY_CELL_WORDS,
                               room[cell]);
        count += fy_ones(room[cell]);
    }
    uint8_t *to = map->mask + (part->offset - map->packed_begin) / FY_WORD;
    memcpy(to, packed, count);
    memset(to + count, 0, (until - part->offset) / FY_WORD - count);
}

static void check_slots(const fy_part *part, fy_fault *fault)
{
    const fy_survey *survey = fy_survey_of(part->leaf);
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++) {
        uint64_t slots = 0;
        for (size_t plane = 0; plane < FERRY_PLANES_; plane++)
            slots |= survey->planes[plane][cell];
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, slots & ~survey->whole[cell])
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

void fy_fill_part(fy_map *map, const fy_part *part, size_t until, fy_marker *marker,
                  fy_fault *fault)
{
    check_slots(part, fault);
    if (!part->cells)
        return;
    uint64_t room[FY_LEAF_CELLS];
    find_room(room, part);
    size_t at = part->first_cell;
    size_t offset = part->offset;
    FY_EACH_BIT (cell, 0, part->cells) {
        map->cells[at] = (fy_cell){room[cell], offset};
        map->hosts[at++] = part->host + cell * FY_CELL_SPAN;
        offset += fy_ones(room[cell]) * FY_WORD;
    }
    FY_EACH_BIT (plane, 0, part->planes)
        fill_plane(map, part, room, plane);
    if (map->mask)
        fill_mask(map, part, room, until);
    const fy_leaf *leaf = part->leaf;
    if (leaf->paints[FY_INPUT] || leaf->paints[FY_RESULT] || leaf->paints[FY_EXCEPTED])
        note_stretches(part, room, marker, fault);
}
