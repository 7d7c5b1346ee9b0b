#include "mirror/map/survey.h"

#include "mirror/map/check.h"
#include "os/parallel.h"

enum { LEAVES_AT_ONCE = 16 };

typedef uint32_t __attribute__((may_alias)) half;

typedef struct leaf_tags {
    uint8_t usual; /* the first */
    uint64_t are_none[FY_LEAF_CELLS], are_usual[FY_LEAF_CELLS];
} leaf_tags;

FY_INLINE void read_tags(leaf_tags *tags, const fy_leaf *leaf, const fy_loops *loops)
{
    loops->match_bytes(tags->are_none, leaf->tags, FY_LEAF_CELLS, 0);
    size_t cell = 0;
    while (cell + 1 < FY_LEAF_CELLS && !~tags->are_none[cell])
        cell++;
    tags->usual = ~tags->are_none[cell]
                      ? leaf->tags[cell * FY_CELL_WORDS + fy_lowest(~tags->are_none[cell])]
                      : 0;
    loops->match_bytes(tags->are_usual, leaf->tags, FY_LEAF_CELLS, tags->usual);
}

/* `planes` is a constant: how many any shape uses. It takes half a cell at a time, so that what an
 * object has beyond that stays in the upper bits. Objects of the leaf's `usual` shape are added all
 * at once, as a product, unless they overlap. */
FY_INLINE void add_shapes(fy_survey *survey, const fy_leaf *leaf, const fy_shapes *shapes,
                          const leaf_tags *tags, size_t planes)
{
    const uint64_t usual_words = shapes->words[tags->usual];
    const size_t usual_size = fy_ones(usual_words);
    uint64_t words = leaf->spilled_words;
    uint64_t slots[FERRY_PLANES_] = {0};
    uint64_t usual_slots[FERRY_PLANES_] = {0};
    for (size_t plane = 0; plane < planes; plane++) {
        slots[plane] = fy_plane_of(leaf->spilled_slots, plane);
        usual_slots[plane] = fy_plane_of(shapes->by_tag[tags->usual].slots, plane);
    }
    for (size_t at = 0; at < 2 * (size_t)FY_LEAF_CELLS; at++) {
        const uint8_t *own = leaf->tags + at * FERRY_INLINE_WORDS_;
        uint64_t usual = ((const half *)tags->are_usual)[at];
        if (FY_RARELY(fy_ones(usual * usual_words) != fy_ones(usual) * usual_size || !usual_size))
            usual = 0;
        words |= usual * usual_words;
        for (size_t plane = 0; plane < planes; plane++)
            slots[plane] |= usual * usual_slots[plane];
        FY_EACH_BIT (word, 0, ~(((const half *)tags->are_none)[at] | usual) & UINT32_MAX) {
            words |= (uint64_t)shapes->words[own[word]] << word;
            for (size_t plane = 0; plane < planes; plane++)
                slots[plane] |= (uint64_t)((const half *)shapes->by_tag[own[word]].slots)[plane]
                                << word;
        }
        ((half *)survey->whole)[at] = (uint32_t)words;
        words >>= FERRY_INLINE_WORDS_;
        for (size_t plane = 0; plane < planes; plane++) {
            ((half *)survey->planes[plane])[at] = (uint32_t)slots[plane];
            slots[plane] >>= FERRY_INLINE_WORDS_;
        }
    }
    memset(survey->planes[planes], 0, (FY_MAP_PLANES - planes) * sizeof *survey->planes);
}

static void align_for_shapes(fy_leaf *leaf, const fy_shapes *shapes, const leaf_tags *tags)
{
    size_t align = leaf->align;
    for (size_t at = 0; at < FY_LEAF_CELLS && align < shapes->most_aligned; at++)
        FY_EACH_BIT (word, at * FY_CELL_WORDS, ~tags->are_none[at])
            align = fy_max(align, shapes->aligns[leaf->tags[word]]);
    leaf->align = align;
}

/* Makes a direction's bits those of its bytes, by adding the last of each array, and the lone ones.
 */
FY_INLINE void finish_paint(fy_leaf *leaf, fy_paint paint)
{
    enum { COUNT = FY_LEAF_WORDS / 8 };
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t *mask = leaf->paints[paint];
    uint64_t *lone = leaf->paints[FY_LONE + paint];
    if (!mask) {
        leaf->paints[paint] = lone;
        return;
    }
    uint64_t lasts[COUNT + 1]; /* a bit for each word's last byte */
    lasts[0] = 0;
    for (size_t at = 0; at < COUNT; at++)
        lasts[at + 1] = mask[at] >> (FY_WORD - 1) & ones;
    for (size_t at = 0; at < COUNT; at++)
        mask[at] |= (mask[at] << 1 & (FY_WHOLE - 1) * ones) | lasts[at + 1] << 8 | lasts[at] >> 56;
    for (size_t at = 0; lone && at < COUNT; at++)
        mask[at] |= lone[at];
}

FY_INLINE void add_paint(fy_survey *survey, fy_leaf *leaf, fy_paint paint, const fy_loops *loops)
{
    fy_byte_bits bits[FY_LEAF_CELLS];
    if (leaf->paints[paint]) {
        loops->scan_bytes(bits, (const uint8_t *)leaf->paints[paint], FY_LEAF_CELLS);
        for (size_t at = 0; at < FY_LEAF_CELLS; at++)
            survey->planes[FY_TIED][at] |= bits[at].last;
    }
    finish_paint(leaf, paint);
    if (!leaf->paints[paint])
        return;
    loops->scan_bytes(bits, (const uint8_t *)leaf->paints[paint], FY_LEAF_CELLS);
    for (size_t at = 0; at < FY_LEAF_CELLS; at++) {
        survey->sent[at] |= bits[at].any;
        survey->ends[at] |= bits[at].last;
    }
}

FY_INLINE void survey_leaf(bool vector, fy_leaf *leaf, const fy_marks *marks, const fy_loops *loops,
                           bool cursors)
{
    (void)vector;
    fy_survey survey;
    leaf_tags tags;
    read_tags(&tags, leaf, loops);
    if (marks->shapes.used[1])
        add_shapes(&survey, leaf, &marks->shapes, &tags, FERRY_PLANES_);
    else if (fy_plane_of(marks->shapes.used, FERRY_CURSORS_))
        add_shapes(&survey, leaf, &marks->shapes, &tags, FERRY_CURSORS_ + 1);
    else
        add_shapes(&survey, leaf, &marks->shapes, &tags, FERRY_LINKS_ + 1);
    if (marks->shapes.most_aligned > FY_WORD)
        align_for_shapes(leaf, &marks->shapes, &tags);

    const uint64_t *planes = leaf->planes;
    for (size_t plane = 0; planes && plane < FY_PLANES; plane++) {
        uint64_t *to = plane == FY_OBJECTS ? survey.whole : survey.planes[plane];
        for (size_t at = 0; at < FY_LEAF_CELLS; at++)
            to[at] |= planes[plane * FY_LEAF_CELLS + at];
    }
    for (size_t at = 0; at < FY_LEAF_CELLS; at++) {
        survey.sent[at] = survey.whole[at];
        survey.ends[at] = cursors ? survey.whole[at] : 0;
    }
    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++)
        add_paint(&survey, leaf, paint, loops);
    *fy_survey_of(leaf) = survey;
}

FY_TWICE(survey_leaf, (fy_leaf * leaf, const fy_marks *marks, const fy_loops *loops, bool cursors),
         leaf, marks, loops, cursors)

typedef struct surveying {
    const fy_marks *marks;
    const fy_listed_leaf *leaves;
    const fy_loops *loops;
    bool cursors;
} surveying;

static void survey_leaves(void *context, size_t begin, size_t end)
{
    const surveying *job = context;
    void (*const survey)(fy_leaf *, const fy_marks *, const fy_loops *, bool) =
        FY_CHOOSE(job->loops, survey_leaf);
    for (size_t i = begin; i < end; i++)
        survey(job->leaves[i].leaf, job->marks, job->loops, job->cursors);
}

ferry_status fy_survey_all(fy_marks *marks, const fy_loops *loops, bool cursors, int threads,
                           fy_listed_leaf **leaves, size_t *count)
{
    FY_TRY(fy_sorted_leaves(marks, leaves, count));
    fy_check_marks(marks, *leaves, *count);
    fy_parallel_for(threads, *count, LEAVES_AT_ONCE, survey_leaves,
                    &(surveying){marks, *leaves, loops, cursors});
    return FERRY_OK;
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
