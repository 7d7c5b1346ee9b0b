#include "mirror/map/survey.h"

#include "mirror/map/check.h"
#include "os/parallel.h"

enum {
    LEAVES_AT_ONCE = 16,
    HALVES = 2 * FY_LEAF_CELLS,
    /* So many objects of one shape are quicker added all at once. */
    MANY_OBJECTS = 16
};

typedef uint32_t __attribute__((may_alias)) half;

/* For each half of a cell, the words of the objects that begin in it, and then their slots in each
 * plane. What an object has beyond that half is in the upper bits. The first is for the last leaf.
 */
typedef struct shape_bits {
    uint64_t words[1 + HALVES];
    uint64_t slots[FERRY_PLANES_][1 + HALVES];
} shape_bits;

FY_INLINE size_t count_bits(const uint64_t bitmap[FY_LEAF_CELLS])
{
    size_t count = 0;
#pragma GCC unroll 32
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
        count += fy_ones(bitmap[cell]);
    return count;
}

/* A product puts a copy of the pattern at each start. */
FY_INLINE void add_copies(uint64_t to[HALVES], const half starts[HALVES], uint32_t pattern)
{
    for (size_t at = 0; at < HALVES; at++)
        to[at] |= (uint64_t)starts[at] * pattern;
}

/* Where two copies overlap, the carry clears the bit at which the second starts. */
FY_INLINE bool would_overlap(const half starts[HALVES], uint32_t words)
{
    uint32_t cleared = 0;
    for (size_t at = 0; at < HALVES; at++)
        cleared |= starts[at] & ~(starts[at] * words);
    return cleared != 0;
}

/* Takes whole shapes out of the objects that are `left`, for as long as that pays. */
FY_INLINE void add_common_shapes(shape_bits *bits, uint64_t left[FY_LEAF_CELLS],
                                 const fy_leaf *leaf, const fy_shapes *shapes,
                                 const fy_loops *loops, size_t planes)
{
    size_t cell = 0;
    for (size_t count = count_bits(left), taken = count;
         count >= MANY_OBJECTS && 8 * taken >= count; count -= taken) {
        while (!left[cell])
            cell++;
        const uint8_t tag = leaf->tags[cell * FY_CELL_WORDS + fy_lowest(left[cell])];
        uint64_t starts[FY_LEAF_CELLS];
        loops->match_bytes(starts, leaf->tags, FY_LEAF_CELLS, tag);
        if (would_overlap((const half *)starts,
                          shapes->words[tag] ? shapes->words[tag] : UINT32_MAX))
            return;
        add_copies(bits->words + 1, (const half *)starts, shapes->words[tag]);
        for (size_t plane = 0; plane < planes; plane++)
            add_copies(bits->slots[plane] + 1, (const half *)starts,
                       (uint32_t)fy_plane_of(shapes->by_tag[tag].slots, plane));
        for (size_t at = 0; at < FY_LEAF_CELLS; at++)
            left[at] &= ~starts[at];
        taken = count_bits(starts);
    }
}

FY_INLINE void join_halves(uint64_t to[FY_LEAF_CELLS], const uint64_t bits[1 + HALVES])
{
    for (size_t at = 0; at < HALVES; at++)
        ((half *)to)[at] = (uint32_t)(bits[at + 1] | bits[at] >> FERRY_INLINE_WORDS_);
}

/* Puts the survey's `whole` and `planes` in the place of the tags. `planes` is a constant: how many
 * any shape uses. */
FY_INLINE void add_shapes(fy_leaf *leaf, uint64_t left[FY_LEAF_CELLS], const fy_shapes *shapes,
                          const fy_loops *loops, size_t planes)
{
    shape_bits bits;
    memset(&bits, 0, (1 + planes) * sizeof bits.words);
    bits.words[0] = leaf->spilled_words << FERRY_INLINE_WORDS_;
    for (size_t plane = 0; plane < planes; plane++)
        bits.slots[plane][0] = fy_plane_of(leaf->spilled_slots, plane) << FERRY_INLINE_WORDS_;

    add_common_shapes(&bits, left, leaf, shapes, loops, planes);
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, left[cell]) {
            const uint8_t tag = leaf->tags[word];
            const size_t at = 1 + word / FERRY_INLINE_WORDS_;
            bits.words[at] |= (uint64_t)shapes->words[tag] << word % FERRY_INLINE_WORDS_;
            for (size_t plane = 0; plane < planes; plane++)
                bits.slots[plane][at] |= (uint64_t)((const half *)shapes->by_tag[tag].slots)[plane]
                                         << word % FERRY_INLINE_WORDS_;
        }

    fy_survey *survey = fy_survey_of(leaf);
    join_halves(survey->whole, bits.words);
    for (size_t plane = 0; plane < planes; plane++)
        join_halves(survey->planes[plane], bits.slots[plane]);
    memset(survey->planes[planes], 0, (FY_MAP_PLANES - planes) * sizeof *survey->planes);
}

static void align_for_shapes(fy_leaf *leaf, const fy_shapes *shapes, const uint64_t *tagged)
{
    size_t align = leaf->align;
    for (size_t at = 0; at < FY_LEAF_CELLS && align < shapes->most_aligned; at++)
        FY_EACH_BIT (word, at * FY_CELL_WORDS, tagged[at])
            align = fy_max(align, shapes->aligns[leaf->tags[word]]);
    leaf->align = align;
}

FY_INLINE void read_tags(fy_leaf *leaf, const fy_shapes *shapes, const fy_loops *loops)
{
    uint64_t tagged[FY_LEAF_CELLS];
    loops->match_bytes(tagged, leaf->tags, FY_LEAF_CELLS, 0);
    for (size_t at = 0; at < FY_LEAF_CELLS; at++)
        tagged[at] = ~tagged[at];
    if (shapes->most_aligned > FY_WORD)
        align_for_shapes(leaf, shapes, tagged);
    if (shapes->used[1])
        add_shapes(leaf, tagged, shapes, loops, FERRY_PLANES_);
    else if (fy_plane_of(shapes->used, FERRY_CURSORS_))
        add_shapes(leaf, tagged, shapes, loops, FERRY_CURSORS_ + 1);
    else
        add_shapes(leaf, tagged, shapes, loops, FERRY_LINKS_ + 1);
}

FY_INLINE void add_bits(uint64_t *restrict to, const uint64_t *restrict bits)
{
    for (size_t at = 0; at < FY_LEAF_CELLS; at++)
        to[at] |= bits[at];
}

FY_INLINE void add_paint(fy_leaf *leaf, fy_paint paint, const fy_loops *loops)
{
    fy_survey *survey = fy_survey_of(leaf);
    fy_painted painted;
    loops->finish_paint(&painted, (uint8_t *)leaf->paints[paint],
                        (const uint8_t *)leaf->paints[FY_LONE + paint]);
    add_bits(survey->planes[FY_TIED], painted.tied);
    add_bits(survey->sent, painted.any);
    add_bits(survey->ends, painted.last);
    if (paint == FY_TWO_WAY)
        add_bits(survey->whole, painted.all);
}

/* `next` is fetched meanwhile. */
FY_INLINE void survey_leaf(bool vector, fy_leaf *leaf, const fy_leaf *next, const fy_shapes *shapes,
                           const fy_loops *loops, bool cursors)
{
    (void)vector;
    fy_survey *survey = fy_survey_of(leaf);
    fy_fetch_bytes(next->tags, FY_LEAF_WORDS);
    read_tags(leaf, shapes, loops);
    if (next->paints[FY_TWO_WAY])
        fy_fetch_bytes(next->paints[FY_TWO_WAY], FY_LEAF_WORDS);

    const uint64_t *planes = leaf->planes;
    for (size_t plane = 0; planes && plane < FY_PLANES; plane++)
        add_bits(plane == FY_OBJECTS ? survey->whole : survey->planes[plane],
                 planes + plane * FY_LEAF_CELLS);
    for (size_t at = 0; at < FY_LEAF_CELLS; at++) {
        survey->sent[at] = survey->whole[at];
        survey->ends[at] = cursors ? survey->whole[at] : 0;
    }
    if (next->planes)
        fy_fetch_bytes(next->planes, sizeof(uint64_t[FY_PLANES][FY_LEAF_CELLS]));
    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++)
        if (leaf->paints[paint])
            add_paint(leaf, paint, loops);

    unsigned used = 0;
    for (size_t plane = 0; plane < FY_MAP_PLANES; plane++) {
        uint64_t any = 0;
        for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++)
            any |= survey->planes[plane][cell];
        used |= (unsigned)(any != 0) << plane;
    }
    leaf->used_planes = (uint8_t)used;
}

FY_TWICE(survey_leaf,
         (fy_leaf * leaf, const fy_leaf *next, const fy_shapes *shapes, const fy_loops *loops,
          bool cursors),
         leaf, next, shapes, loops, cursors)

typedef struct surveying {
    const fy_marks *marks;
    const fy_listed_leaf *leaves;
    const fy_loops *loops;
    bool cursors;
} surveying;

static void survey_leaves(void *context, size_t begin, size_t end)
{
    const surveying *job = context;
    const fy_listed_leaf *leaves = job->leaves;
    for (size_t i = begin; i < end; i++) {
        fy_fetch_bytes(leaves[fy_min(i + 2, end - 1)].leaf, offsetof(fy_leaf, tags));
        FY_CHOOSE(job->loops, survey_leaf)
        (leaves[i].leaf, leaves[fy_min(i + 1, end - 1)].leaf, &job->marks->shapes, job->loops,
         job->cursors);
    }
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
    leaf->used_planes |= 1U << FY_TIED;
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
