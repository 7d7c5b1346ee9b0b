/* How threads write one set of marks. A locked instruction for each mark would cost up to half of a
 * trace, so there are two ways to earn plain stores.
 *
 * A thread may hold a leaf, which suits an ordered heap. A leaf that is taken often, or wanted
 * while it is held, becomes common for good, and is written with locked instructions.
 *
 * Two threads that give an address the same tag do no harm, and most structures have one shape. So
 * while only one tag is being written, each thread takes the right to write it anywhere. The first
 * to need another waits until all have given that right up.
 *
 * Both are kept while descriptions run, and those may take the program's own locks. So a thread
 * never waits here during a description. */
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

/* How a mark may be written, until the next call for the same writer. */
typedef enum fy_access { FY_PLAINLY, FY_LOCKED, FY_LATER } fy_access;

/* For one that the writer does not hold. */
fy_access fy_take_leaf(fy_writer *writer, fy_leaf_lock *lock);

/* For the leaf's bitmaps. */
FY_INLINE fy_access fy_ask_for_leaf(fy_writer *writer, fy_leaf_lock *lock)
{
    if (!writer->rights || writer->held == lock)
        return FY_PLAINLY;
    return atomic_load_explicit(lock, memory_order_acquire) == FY_COMMON_LEAF
               ? FY_LOCKED
               : fy_take_leaf(writer, lock);
}

/* For one of its tags. The second waits, and never gives FY_LATER. */
fy_access fy_ask_to_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t tag);
fy_access fy_wait_to_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t tag);

/* False if the place has a tag already. It may wait, unless fy_ask_to_tag has just agreed. */
FY_INLINE bool fy_set_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t *place, uint8_t tag)
{
    uint8_t none = 0;
    if (writer->rights && tag != writer->plain_tag &&
        !(writer->is_settled && writer->held == lock) &&
        fy_wait_to_tag(writer, lock, tag) == FY_LOCKED)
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
