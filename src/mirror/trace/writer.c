#include "mirror/trace/writer.h"

#include "os/lock.h"

static void let_go_of_leaf(fy_writer *writer)
{
    fy_leaf_lock *lock = writer->held;
    if (lock)
        atomic_store_explicit(lock, atomic_load_explicit(lock, memory_order_relaxed) + 1,
                              memory_order_release);
    writer->held = NULL;
}

/* A thread never waits with a leaf in hand. One that has had to wait makes the leaf common. */
bool fy_take_leaf(fy_writer *writer, fy_leaf_lock *lock)
{
    let_go_of_leaf(writer);
    for (unsigned rounds = 0;; fy_back_off(&rounds)) {
        uint8_t count = atomic_load_explicit(lock, memory_order_acquire);
        const uint8_t next = rounds > 0 ? FY_COMMON_LEAF : count + 1;
        if (count == FY_COMMON_LEAF)
            return false;
        if (count % 2 == 0 && atomic_compare_exchange_strong(lock, &count, next)) {
            writer->held = next == FY_COMMON_LEAF ? NULL : lock;
            return writer->held != NULL;
        }
    }
}

void fy_stop_writing(fy_writer *writer)
{
    let_go_of_leaf(writer);
    if (writer->plain_tag)
        writer->rights->holders--;
    writer->plain_tag = 0;
}

void fy_heed_others(fy_writer *writer)
{
    let_go_of_leaf(writer);
    if (writer->plain_tag && atomic_load_explicit(&writer->rights->is_mixed, memory_order_relaxed))
        fy_stop_writing(writer);
}

bool fy_ask_to_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t tag)
{
    fy_tag_rights *rights = writer->rights;
    uint8_t sole = rights->sole_tag;
    fy_stop_writing(writer);
    if (sole == tag ||
        (!sole && (atomic_compare_exchange_strong(&rights->sole_tag, &sole, tag) || sole == tag))) {
        rights->holders++;
        writer->plain_tag = tag;
        if (!rights->is_mixed)
            return true;
        fy_stop_writing(writer);
    }
    rights->is_mixed = true;
    for (unsigned rounds = 0; rights->holders > 0;)
        fy_back_off(&rounds);
    writer->is_settled = true;
    return fy_hold_leaf(writer, lock);
}
