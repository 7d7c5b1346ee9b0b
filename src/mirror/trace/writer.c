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

/* If another holds it, the count moves on so that letting go makes it common. The holder may
 * overwrite that, which does no harm. */
fy_access fy_take_leaf(fy_writer *writer, fy_leaf_lock *lock)
{
    let_go_of_leaf(writer);
    uint8_t count = atomic_load_explicit(lock, memory_order_acquire);
    while (count % 2 == 0 && count != FY_COMMON_LEAF) {
        if (atomic_compare_exchange_weak(lock, &count, count + 1)) {
            writer->held = lock;
            return FY_PLAINLY;
        }
    }
    if (count == FY_COMMON_LEAF)
        return FY_LOCKED;
    if (count != FY_COMMON_LEAF - 1)
        atomic_compare_exchange_strong(lock, &count, FY_COMMON_LEAF - 1);
    return FY_LATER;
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

/* True if it gets the right. If not, nobody will again. */
static bool ask_for_right(fy_writer *writer, uint8_t tag)
{
    fy_tag_rights *rights = writer->rights;
    uint8_t sole = rights->sole_tag;
    fy_stop_writing(writer);
    if (rights->is_mixed)
        return false;
    if (sole == tag ||
        (!sole && (atomic_compare_exchange_strong(&rights->sole_tag, &sole, tag) || sole == tag))) {
        rights->holders++;
        writer->plain_tag = tag;
        if (!rights->is_mixed)
            return true;
        fy_stop_writing(writer);
    }
    rights->is_mixed = true;
    return false;
}

fy_access fy_ask_to_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t tag)
{
    if (!writer->rights || tag == writer->plain_tag ||
        (!writer->is_settled && ask_for_right(writer, tag)))
        return FY_PLAINLY;
    writer->is_settled = writer->is_settled || writer->rights->holders == 0;
    return writer->is_settled ? fy_ask_for_leaf(writer, lock) : FY_LATER;
}

fy_access fy_wait_to_tag(fy_writer *writer, fy_leaf_lock *lock, uint8_t tag)
{
    fy_access access = FY_LATER;
    for (unsigned rounds = 0; (access = fy_ask_to_tag(writer, lock, tag)) == FY_LATER;)
        fy_back_off(&rounds);
    return access;
}
