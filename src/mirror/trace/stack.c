#include "mirror/trace/stack.h"

typedef struct fy_packet {
    struct fy_packet *next;
    size_t count;
    ferry_step steps[FY_PACKET_STEPS];
} fy_packet;

static void push(fy_packet *_Atomic *list, fy_packet *packet)
{
    packet->next = atomic_load_explicit(list, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(list, &packet->next, packet)) {
    }
}

/* One thread at a time. */
static fy_packet *pop(fy_packet *_Atomic *list)
{
    fy_packet *packet = *list;
    while (packet && !atomic_compare_exchange_weak(list, &packet, packet->next)) {
    }
    return packet;
}

void fy_exchange_give(fy_exchange *exchange, fy_stack *own, fy_marker *marker,
                      const ferry_step *steps, size_t count)
{
    assert(count > 0 && count <= FY_PACKET_STEPS);
    fy_packet *packet = own->spare ? own->spare : atomic_exchange(&exchange->empty, NULL);
    own->spare = packet ? packet->next : NULL;
    if (!packet && !(packet = fy_cursor_take(&marker->cursor, sizeof *packet))) {
        fy_first_error_keep(&marker->marks->error, FERRY_ERROR_HOST_MEMORY);
        return;
    }
    packet->count = count;
    memcpy(packet->steps, steps, count * sizeof *steps);
    exchange->packets++;
    push(&exchange->full, packet);
}

void fy_stack_spill(fy_stack *stack, fy_exchange *exchange, fy_marker *marker)
{
    fy_exchange_give(exchange, stack, marker, stack->steps, FY_PACKET_STEPS);
    stack->depth -= FY_PACKET_STEPS;
    memmove(stack->steps, stack->steps + FY_PACKET_STEPS, stack->depth * sizeof *stack->steps);
}

/* The older a step, the further it leads. So every other one goes, and the oldest of them on top,
 * where its taker will soon break it up for others. */
void fy_stack_share(fy_stack *stack, fy_exchange *exchange, fy_marker *marker)
{
    ferry_step given[FY_PACKET_STEPS];
    const size_t count = fy_min(stack->depth / 2, FY_PACKET_STEPS);
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        given[count - 1 - i] = stack->steps[2 * i];
        stack->steps[i] = stack->steps[2 * i + 1];
    }
    stack->depth -= count;
    memmove(stack->steps + count, stack->steps + 2 * count, (stack->depth - count) * sizeof *given);
    fy_exchange_give(exchange, stack, marker, given, count);
}

static bool take_packet(fy_stack *stack, fy_exchange *exchange)
{
    fy_spin_lock(&exchange->lock);
    fy_packet *packet = pop(&exchange->full);
    if (packet) {
        exchange->working++; /* first, so that nobody sees neither workers nor packets */
        exchange->packets--;
    }
    fy_spin_unlock(&exchange->lock);
    if (!packet)
        return false;
    stack->depth = packet->count;
    memcpy(stack->steps, packet->steps, packet->count * sizeof *stack->steps);
    push(&exchange->empty, packet);
    return true;
}

static bool is_over(fy_exchange *exchange)
{
    if (exchange->working > 0)
        return false;
    fy_spin_lock(&exchange->lock);
    const bool over = exchange->working == 0 && !exchange->full;
    fy_spin_unlock(&exchange->lock);
    return over;
}

bool fy_stack_refill(fy_stack *stack, fy_exchange *exchange, const fy_marks *marks,
                     bool was_working)
{
    assert(stack->depth == 0);
    exchange->working -= was_working;
    exchange->waiting++;
    bool filled = false;
    for (unsigned rounds = 0; !fy_first_error_is_set(&marks->error); fy_back_off(&rounds))
        if ((filled = exchange->packets > 0 && take_packet(stack, exchange)) || is_over(exchange))
            break;
    exchange->waiting--;
    return filled;
}
