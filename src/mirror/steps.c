#include "mirror/steps.h"

#include "os/pages.h"

enum { PACKET_STEPS = FY_STACK_STEPS / 2 };

typedef struct fy_packet {
    struct fy_packet *next;
    size_t count;
    ferry_step steps[PACKET_STEPS];
} fy_packet;

static fy_packet *empty_packet(fy_stack *stack, fy_exchange *exchange)
{
    fy_packet *packet = stack->emptied;
    stack->emptied = NULL;
    if (packet)
        return packet;
    fy_spin_lock(&exchange->lock);
    packet = exchange->spare;
    if (packet)
        exchange->spare = packet->next;
    fy_spin_unlock(&exchange->lock);
    if (!packet && !(packet = fy_arena_take(&exchange->marks->temporary, 1, sizeof *packet)))
        fy_first_error_keep(&exchange->marks->error, FERRY_ERROR_HOST_MEMORY);
    return packet;
}

static void offer(fy_exchange *exchange, fy_packet *packet, size_t count)
{
    packet->count = count;
    atomic_fetch_add(&exchange->unfinished, 1);
    fy_spin_lock(&exchange->lock);
    packet->next = exchange->full;
    exchange->full = packet;
    fy_spin_unlock(&exchange->lock);
    atomic_fetch_add(&exchange->packets, 1);
}

/* A body runs to its end even when the walk has failed, and then its steps are dropped. */
static void give_oldest(fy_stack *stack, fy_exchange *exchange, size_t count)
{
    fy_packet *packet =
        fy_first_error_is_set(&exchange->marks->error) ? NULL : empty_packet(stack, exchange);
    if (packet) {
        memcpy(packet->steps, stack->steps, count * sizeof(ferry_step));
        offer(exchange, packet, count);
    }
    stack->walk.top -= count;
    memmove(stack->steps, stack->steps + count, fy_stack_depth(stack) * sizeof(ferry_step));
}

void fy_stack_spill(fy_stack *stack, fy_exchange *exchange)
{
    give_oldest(stack, exchange, PACKET_STEPS);
}

void fy_stack_give_all(fy_stack *stack, fy_exchange *exchange)
{
    while (fy_stack_depth(stack) > 0)
        give_oldest(stack, exchange, fy_min(fy_stack_depth(stack), PACKET_STEPS));
}

/* Older steps lead to more work, so taking every other one splits it about evenly. */
bool fy_stack_share(fy_stack *stack, fy_exchange *exchange)
{
    const size_t depth = fy_stack_depth(stack);
    const size_t waiting = (size_t)atomic_load_explicit(&exchange->waiting, memory_order_relaxed);
    if (depth < 2 || waiting <= atomic_load_explicit(&exchange->packets, memory_order_relaxed))
        return false;
    fy_packet *packet = empty_packet(stack, exchange);
    if (!packet)
        return false;
    for (size_t i = 0; i < depth; i++)
        (i % 2 ? packet->steps : stack->steps)[i / 2] = stack->steps[i];
    stack->walk.top -= depth / 2;
    offer(exchange, packet, depth / 2);
    return true;
}

/* The count is claimed first, so that one packet does not send every waiting thread to the lock. */
static bool take_packet(fy_stack *stack, fy_exchange *exchange)
{
    size_t packets = atomic_load_explicit(&exchange->packets, memory_order_relaxed);
    if (packets == 0 || !atomic_compare_exchange_strong(&exchange->packets, &packets, packets - 1))
        return false;
    fy_spin_lock(&exchange->lock);
    fy_packet *packet = exchange->full;
    exchange->full = packet->next;
    if (stack->emptied) {
        stack->emptied->next = exchange->spare;
        exchange->spare = stack->emptied;
    }
    fy_spin_unlock(&exchange->lock);
    memcpy(stack->steps, packet->steps, packet->count * sizeof(ferry_step));
    stack->walk.top = stack->steps + packet->count;
    stack->emptied = packet;
    return true;
}

bool fy_stack_refill(fy_stack *stack, fy_exchange *exchange, bool working)
{
    if (working && atomic_fetch_sub(&exchange->unfinished, 1) == 1)
        return false;
    if (take_packet(stack, exchange))
        return true;
    bool filled = false;
    atomic_fetch_add(&exchange->waiting, 1);
    for (unsigned rounds = 0; !filled && atomic_load(&exchange->unfinished) > 0 &&
                              !fy_first_error_is_set(&exchange->marks->error);
         fy_back_off(&rounds))
        filled = take_packet(stack, exchange);
    atomic_fetch_sub(&exchange->waiting, 1);
    return filled;
}
