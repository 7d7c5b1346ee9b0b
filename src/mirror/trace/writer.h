/* How threads write one set of marks. A locked instruction for each object would cost a fifth of a
 * trace, so there are two ways to earn plain stores.
 *
 * A thread may hold a leaf, and others then wait for it. That suits an ordered heap. A leaf that is
 * held too often becomes common for good, and is written with locked instructions.
 *
 * Two threads that give an address the same tag do no harm, and most structures have one shape. So
 * while only one tag is being written, each thread takes the right to write it anywhere. The first
 * to need another waits until all have given that right up. */
#ifndef FY_WRITER_H
#define FY_WRITER_H

#include "mirror/loops/words.h"

#include <stdatomic.h>

/* A leaf's count of being taken and let go, which is odd while it is held. */
typedef _Atomic uint8_t fy_leaf_lock;
enum { FY_COMMON_LEAF = 64 };

typedef struct fy_tag_rights {
    _Alignas(64) _Atomic uint8_t sole_tag;
    atomic_bool is_mixed;
    _Atomic int holders;
} fy_tag_rights;

/* Zero is a thread that is alone. */
typedef struct fy_writer {
    fy_tag_rights *rights;
    fy_leaf_lock *held; /* or NULL */
    uint8_t plain_tag;  /* that it has the right to */
    bool is_settled;    /* nobody has any right, or ever will */
} fy_writer;

bool fy_take_leaf(fy_writer *writer, fy_leaf_lock *lock);

/* Whether the leaf's bitmaps may take plain stores, until the next call for this writer. */
FY_INLINE bool fy_hold_leaf(fy_writer *writer, fy_leaf_lock *lock)
{
    return !writer->rights || writer->held == lock ||
           (atomic_load_explicit(lock, memory_order_acquire) != FY_COMMON_LEAF &&
            fy_take_leaf(writer, lock));
}

/* Whether the tag may be written with a plain store. */
bool fy_ask_to_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t tag);

/* False if the place has a tag already. */
FY_INLINE bool fy_set_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t *place, uint8_t tag)
{
    uint8_t none = 0;
    if (writer->rights && tag != writer->plain_tag &&
        !(writer->is_settled ? fy_hold_leaf(writer, lock) : fy_ask_to_tag(writer, lock, tag)))
        return __atomic_compare_exchange_n(place, &none, tag, false, __ATOMIC_RELEASE,
                                           __ATOMIC_RELAXED);
    if (FY_RARELY(__atomic_load_n(place, __ATOMIC_RELAXED)))
        return false;
    __atomic_store_n(place, tag, __ATOMIC_RELEASE);
    return true;
}

/* Every so often, so that nobody waits for long. */
void fy_heed_others(fy_writer *writer);

/* Before the thread waits, or stops marking for long. */
void fy_stop_writing(fy_writer *writer);

#endif
