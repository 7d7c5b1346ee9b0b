/* Steps to strings and plain arrays. They lead no further, so they wait in a queue of their own and
 * are painted many at a time. */
#ifndef FY_PLAIN_H
#define FY_PLAIN_H

#include "mirror/trace/tracer.h"

/* A large array needs no leaf where it begins. */
static inline bool fy_needs_leaf(const ferry_step *step)
{
    return (uint64_t)step->count * step->site->size < FY_LARGE_SIZE;
}

/* One that begins in the leaf. */
void fy_visit_plain(fy_tracer *tracer, fy_leaf *leaf, const ferry_step *step);

/* Empties the queue. Steps that would wait for memory go on the stack. */
void fy_drain_plain(fy_tracer *tracer);

/* For one more step, while a description is running. */
void fy_make_room_for_plain(fy_tracer *tracer);

#endif
