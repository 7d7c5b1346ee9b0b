/* The work list of a walk. Each thread has a small stack of steps, and trades packets of them with
 * the others when it has too many or none. */
#ifndef FY_STEPS_H
#define FY_STEPS_H

#include "mirror/marks.h"

enum { FY_STACK_STEPS = 1024 };

typedef struct fy_stack {
    ferry_walk walk; /* first: descriptions push through it */
    ferry_step steps[FY_STACK_STEPS];
} fy_stack;

typedef struct fy_exchange {
    fy_marks *marks;
    _Alignas(64) fy_spinlock lock;
    struct fy_packet *full, *spare;
    /* Threads with steps in hand. The walk is over when there are none, and no packet. */
    _Alignas(64) atomic_int working;
    atomic_int waiting;
    _Atomic size_t packets;
} fy_exchange;

static inline size_t fy_stack_depth(const fy_stack *stack)
{
    return (size_t)(stack->walk.top - stack->steps);
}

/* Moves the older half of a full stack to the exchange. */
void fy_stack_spill(fy_stack *stack, fy_exchange *exchange);

static inline void fy_stack_push(fy_stack *stack, fy_exchange *exchange, ferry_step step)
{
    if (fy_stack_depth(stack) == FY_STACK_STEPS)
        fy_stack_spill(stack, exchange);
    *stack->walk.top++ = step;
}

/* Leaves the stack empty. */
void fy_stack_give_all(fy_stack *stack, fy_exchange *exchange);

/* Gives half away if another thread is waiting for work. */
void fy_stack_share(fy_stack *stack, fy_exchange *exchange);

/* Fills an empty stack, waiting for as long as other threads may yet share. False when the walk is
 * over or has failed. `working` says whether this thread has had steps. */
bool fy_stack_refill(fy_stack *stack, fy_exchange *exchange, bool working);

#endif
