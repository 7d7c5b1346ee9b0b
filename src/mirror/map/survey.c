#include "mirror/map/survey.h"

/* One cell's bits. What an object has beyond the cell goes into the next one's. */
typedef struct cell_bits {
    uint64_t words;
    uint64_t slots[FERRY_PLANES_];
} cell_bits;

FY_INLINE void add_shape(cell_bits *cell, cell_bits *next, const fy_shape *shape, size_t at,
                         size_t planes)
{
    const uint64_t words = (UINT64_C(1) << shape->words) - 1;
    cell->words |= words << at;
    next->words |= words >> 1 >> (63 - at);
    for (size_t plane = 0; plane < planes; plane++) {
        const uint64_t bits = fy_plane_of(shape->slots, plane);
        cell->slots[plane] |= bits << at;
        next->slots[plane] |= bits >> 1 >> (63 - at);
    }
}

/* `planes` is a constant: how many any shape uses. */
FY_INLINE void add_shapes(fy_survey *survey, const fy_leaf *leaf, const fy_shapes *shapes,
                          const fy_byte_bits *tags, size_t planes)
{
    cell_bits next = {leaf->spilled_words, {0}};
    for (size_t plane = 0; plane < planes; plane++)
        next.slots[plane] = fy_plane_of(leaf->spilled_slots, plane);
    for (size_t at = 0; at < FY_LEAF_CELLS; at++) {
        cell_bits cell = next;
        next = (cell_bits){0};
        FY_EACH_BIT (word, 0, tags[at].any)
            add_shape(&cell, &next, &shapes->by_tag[leaf->tags[at * FY_CELL_WORDS + word]], word,
                      planes);
        survey->whole[at] = cell.words;
        for (size_t plane = 0; plane < FERRY_PLANES_; plane++)
            survey->planes[plane][at] = cell.slots[plane];
    }
}

static void add_paint(fy_survey *survey, const fy_byte_bits *painted)
{
    for (size_t at = 0; at < FY_LEAF_CELLS; at++) {
        /* The next leaf is not known here, so an array that reaches this one's end may go on. */
        const uint64_t next = at + 1 < FY_LEAF_CELLS ? painted[at + 1].first : 1;
        survey->sent[at] |= painted[at].any;
        survey->ends[at] |= painted[at].last;
        survey->planes[FY_TIED][at] |= painted[at].last & (painted[at].first >> 1 | next << 63);
    }
}

void fy_survey_leaf(fy_leaf *leaf, const fy_marks *marks, const fy_loops *loops, bool cursors)
{
    fy_survey survey;
    fy_byte_bits bits[FY_LEAF_CELLS];
    loops->scan_bytes(bits, leaf->tags, FY_LEAF_CELLS);
    if (marks->shapes.used[1])
        add_shapes(&survey, leaf, &marks->shapes, bits, FERRY_PLANES_);
    else if (fy_plane_of(marks->shapes.used, FERRY_CURSORS_))
        add_shapes(&survey, leaf, &marks->shapes, bits, FERRY_CURSORS_ + 1);
    else
        add_shapes(&survey, leaf, &marks->shapes, bits, FERRY_LINKS_ + 1);

    const uint64_t *planes = leaf->planes;
    for (size_t at = 0; at < FY_LEAF_CELLS; at++) {
        for (size_t plane = 0; planes && plane < FERRY_PLANES_; plane++)
            survey.planes[plane][at] |= planes[plane * FY_LEAF_CELLS + at];
        survey.whole[at] |= planes ? planes[(size_t)FY_OBJECTS * FY_LEAF_CELLS + at] : 0;
        survey.sent[at] = survey.whole[at];
        survey.ends[at] = cursors ? survey.whole[at] : 0;
        survey.planes[FY_TIED][at] = 0;
    }
    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++) {
        if (leaf->paints[paint]) {
            loops->scan_bytes(bits, (const uint8_t *)leaf->paints[paint], FY_LEAF_CELLS);
            add_paint(&survey, bits);
        }
    }
    *fy_survey_of(leaf) = survey;
}

static void set_words(uint64_t *bitmap, size_t begin, size_t end)
{
    for (size_t at = begin / 64; begin < end && at * 64 < end; at++)
        bitmap[at] |= fy_bits_within(at, begin, end);
}

void fy_survey_cover(fy_leaf *leaf, fy_marker *marker, fy_paint paint, size_t begin, size_t end,
                     bool goes_on)
{
    fy_survey *survey = fy_survey_of(leaf);
    const size_t inner_begin = fy_min(fy_round_up(begin, FY_WORD), end);
    const size_t inner_end = fy_max(end - end % FY_WORD, inner_begin);
    if (paint != FY_TWO_WAY) {
        fy_paint_leaf(marker, leaf, paint, begin, end);
    } else {
        set_words(survey->whole, inner_begin / FY_WORD, inner_end / FY_WORD);
        if (begin < inner_begin)
            fy_paint_leaf(marker, leaf, paint, begin, inner_begin);
        if (inner_end < end)
            fy_paint_leaf(marker, leaf, paint, inner_end, end);
    }
    set_words(survey->sent, begin / FY_WORD, fy_units(end, FY_WORD));
    set_words(survey->ends, begin / FY_WORD, end / FY_WORD);
    set_words(survey->planes[FY_TIED], begin / FY_WORD, fy_units(end, FY_WORD) - !goes_on);
}

uint8_t fy_sent_bytes(const fy_leaf *leaf, size_t word)
{
    uint8_t bytes = fy_bit(fy_survey_of(leaf)->whole, word) ? FY_WHOLE : 0;
    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++)
        bytes |= leaf->paints[paint] ? ((const uint8_t *)leaf->paints[paint])[word] : 0;
    return bytes;
}

static bool any_in_leaf(const fy_leaf *leaf, size_t begin, size_t end)
{
    const fy_survey *survey = fy_survey_of(leaf);
    const size_t first = begin / FY_WORD;
    const size_t last = (end - 1) / FY_WORD;
    for (size_t at = first / 64; at <= last / 64; at++) {
        uint64_t marked = survey->sent[at];
        for (size_t plane = 0; plane < FERRY_PLANES_; plane++)
            marked |= survey->planes[plane][at];
        FY_EACH_BIT (word, at * 64, marked & fy_bits_within(at, first, last + 1)) {
            uint8_t within = 0;
            fy_mask_range(&within, word == first ? begin % FY_WORD : 0,
                          word == last ? (end - 1) % FY_WORD + 1 : FY_WORD, true);
            if (within == FY_WHOLE || (fy_sent_bytes(leaf, word) & within))
                return true;
        }
    }
    const uint8_t *excepted = (const uint8_t *)leaf->paints[FY_EXCEPTED];
    for (size_t word = first + 1; excepted && word < last; word++)
        if (excepted[word])
            return true;
    return false;
}

bool fy_any_marked(const fy_marks *marks, uintptr_t begin, uintptr_t end)
{
    for (uintptr_t host = begin - begin % FY_LEAF_SPAN; host < end; host += FY_LEAF_SPAN) {
        const fy_leaf *leaf = fy_find_leaf(marks, host);
        if (leaf && begin < end &&
            any_in_leaf(leaf, fy_max(begin, host) - host, fy_min(end - host, FY_LEAF_SPAN)))
            return true;
    }
    return false;
}
