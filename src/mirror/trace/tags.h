/* Setting an object's tag. Two threads must not give one address different tags, and a locked
 * instruction for each object would cost a fifth of a trace. But most structures have one shape.
 * So while only one tag is being written, threads take the right to write it with plain stores. The
 * first to need another waits until all have given that right up. */
#ifndef FY_TAGS_H
#define FY_TAGS_H

#include "mirror/loops/words.h"

#include <stdatomic.h>

typedef struct fy_tag_rights {
    _Alignas(64) _Atomic uint8_t sole_tag;
    atomic_bool is_mixed;
    _Atomic int holders;
} fy_tag_rights;

typedef struct fy_tagger {
    fy_tag_rights *rights; /* NULL while the thread is alone */
    uint8_t plain_tag;     /* that it holds the right to */
    bool is_settled;       /* nobody holds any, or ever will */
} fy_tagger;

/* Whether the tag may now be written with a plain store. */
bool fy_ask_for_right(fy_tagger *tagger, uint8_t tag);

/* Before the thread waits, or stops tagging for long. */
void fy_give_up_right(fy_tagger *tagger);

/* Every so often. */
static inline void fy_heed_others(fy_tagger *tagger)
{
    if (tagger->plain_tag && atomic_load_explicit(&tagger->rights->is_mixed, memory_order_relaxed))
        fy_give_up_right(tagger);
}

/* False if the place has a tag already. */
FY_INLINE bool fy_set_tag(fy_tagger *tagger, uint8_t *place, uint8_t tag)
{
    uint8_t none = 0;
    if (FY_RARELY(__atomic_load_n(place, __ATOMIC_RELAXED)))
        return false;
    if (tagger->rights && tag != tagger->plain_tag &&
        (tagger->is_settled || !fy_ask_for_right(tagger, tag)))
        return __atomic_compare_exchange_n(place, &none, tag, false, __ATOMIC_RELEASE,
                                           __ATOMIC_RELAXED);
    __atomic_store_n(place, tag, __ATOMIC_RELEASE);
    return true;
}

#endif
