/* Steps that wait: on each thread's stack, and in packets that any thread may take. */
#ifndef FY_STACK_H
#define FY_STACK_H

#include "mirror/trace/marks.h"

enum { FY_STACK_STEPS = 1024, FY_PACKET_STEPS = 256 };

typedef struct fy_exchange {
    _Alignas(64) _Atomic int waiting; /* threads with nothing to do */
    _Atomic size_t packets;
    atomic_bool has_scout;
    _Alignas(64) fy_spinlock lock; /* for takers alone, so that they never hold up a giver */
    _Atomic int working;
    struct fy_packet *_Atomic full, *_Atomic empty;
} fy_exchange;

typedef struct fy_stack {
    size_t depth;
    struct fy_packet *spare;
    ferry_step steps[FY_STACK_STEPS];
} fy_stack;

/* At most a packet's worth. */
void fy_exchange_give(fy_exchange *exchange, fy_stack *own, fy_marker *marker,
                      const ferry_step *steps, size_t count);

/* Makes room in a full stack. */
void fy_stack_spill(fy_stack *stack, fy_exchange *exchange, fy_marker *marker);

/* Hands over about half of the work. */
void fy_stack_share(fy_stack *stack, fy_exchange *exchange, fy_marker *marker);

/* Fills an empty stack, and waits while others may yet give. False when the trace is over. */
bool fy_stack_refill(fy_stack *stack, fy_exchange *exchange, const fy_marks *marks,
                     bool was_working);

/* Whether more threads wait than there are packets for. */
static inline bool fy_exchange_is_starved(const fy_exchange *exchange)
{
    return (size_t)atomic_load_explicit(&exchange->waiting, memory_order_relaxed) >
           atomic_load_explicit(&exchange->packets, memory_order_relaxed);
}

#endif
