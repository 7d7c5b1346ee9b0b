/* Integers as scale * term + addend, so that n * 4 and n * 8 can be compared with n unknown. A term
 * is a polynomial in the unknowns, kept as its value at a random point. */
#ifndef TOOLS_LINT_FLOW_NUMBER_H
#define TOOLS_LINT_FLOW_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* A constant has a scale and a term of 0. */
typedef struct number {
    long long scale, addend;
    uint64_t term;
} number;

number number_of(long long constant);

/* The same seed gives the same unknown. */
number number_unknown(uint64_t seed);

/* An unknown that stands for any other operation on the two. */
number number_mix(number left, unsigned operation, number right);

number number_add(number left, number right);
number number_multiply(number left, number right);
number number_divide(number left, number right);

bool is_constant(number given);
bool number_is(number given, long long constant);
bool number_equals(number left, number right);

/* Whether the first is larger whatever the unknown is, as long as that is positive. */
bool number_exceeds(number left, number right);

/* Whether `size` bytes at the offset may overlap those at a constant one. */
bool may_overlap(number offset, long long size, long long other_offset, long long other_size);

#endif
