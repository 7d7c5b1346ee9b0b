/* Arrays of pointers outside the leaves of their objects, as lists of neighbours often are. A
 * description loops over its array at once, so it would wait out each cache miss alone. */
#ifndef FY_FAR_H
#define FY_FAR_H

#include "mirror/trace/marks.h"

enum { FY_FAR_TYPE_BITS = 4 };

typedef struct fy_far {
    uintptr_t last; /* such array, or 0 */
    uint32_t
        slots[1 << FY_FAR_TYPE_BITS]; /* the words that have led to one, by a hash of the type */
} fy_far;

FY_INLINE uint32_t *fy_far_slots(fy_far *far_arrays, const ferry_site *site)
{
    return &far_arrays->slots[(uintptr_t)site->describe * FY_GOLDEN >> (64 - FY_FAR_TYPE_BITS)];
}

/* For an array that `word` of an object leads to. If arrays come in order, it fetches one that the
 * trace will need later, upwards or downwards as `stride` goes. */
FY_INLINE void fy_note_far_array(fy_far *far_arrays, const ferry_site *object_site, size_t word,
                                 uintptr_t array, ptrdiff_t stride)
{
    const uintptr_t lead = 2 * FY_LEAF_SPAN;
    if (word < FERRY_INLINE_WORDS_)
        *fy_far_slots(far_arrays, object_site) |= UINT32_C(1) << word;
    if (fy_are_near(array, far_arrays->last))
        __builtin_prefetch((const void *)(stride > 0 ? array + lead : array - lead), 0, 2);
    far_arrays->last = array;
}

/* For a step whose object has been fetched, and will soon be visited. */
FY_INLINE void fy_fetch_far_arrays(fy_far *far_arrays, const fy_leaf *leaf, const ferry_step *step)
{
    const size_t word = fy_word_at((uintptr_t)step->target - leaf->host);
    if (step->count != FERRY_ONE_SMALL_ || word >= FY_LEAF_WORDS ||
        __atomic_load_n(&leaf->tags[word], __ATOMIC_RELAXED))
        return;
    const uint64_t own_words = fy_low_bits(step->site->size / FY_WORD);
    FY_EACH_BIT (slot, 0, *fy_far_slots(far_arrays, step->site) & own_words) {
        const uintptr_t array = fy_load((const char *)step->target + slot * FY_WORD);
        __builtin_prefetch((const void *)array);
        __builtin_prefetch((const void *)(array + 7 * FY_WORD));
    }
}

#endif
