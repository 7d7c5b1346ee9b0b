/* A leaf's marks as bitmaps. The survey takes the place of the tags, which it makes needless. */
#ifndef FY_SURVEY_H
#define FY_SURVEY_H

#include "mirror/map/map.h"

typedef struct __attribute__((may_alias)) fy_survey {
    uint64_t sent[FY_LEAF_CELLS];  /* words with any sent byte */
    uint64_t whole[FY_LEAF_CELLS]; /* those that are two-way in full */
    uint64_t ends[FY_LEAF_CELLS];  /* those that a pointer may be just past */
    uint64_t planes[FY_MAP_PLANES][FY_LEAF_CELLS];
} fy_survey;

_Static_assert(sizeof(fy_survey) == FY_LEAF_WORDS, "a survey fits where the tags were");

static inline fy_survey *fy_survey_of(const fy_leaf *leaf)
{
    return (fy_survey *)(uintptr_t)leaf->tags;
}

/* Surveys and lists every leaf. With `cursors`, a pointer may be just past any object, and not only
 * an array. */
ferry_status fy_survey_all(fy_marks *marks, const fy_loops *loops, bool cursors, int threads,
                           fy_listed_leaf **leaves, size_t *count);

/* Adds bytes [begin, end) of a leaf, which are part of a large array. */
void fy_survey_cover(fy_leaf *leaf, fy_marker *marker, fy_paint paint, size_t begin, size_t end,
                     bool goes_on);

/* The mask of one word's sent bytes. */
uint8_t fy_sent_bytes(const fy_leaf *leaf, size_t word);

/* Whether anything is marked in [begin, end). */
bool fy_any_marked(const fy_marks *marks, uintptr_t begin, uintptr_t end);

#endif
