#include "source/lint/flow/number.h"

#include <stdlib.h>

/* Anything larger becomes an unknown, so that no sum or difference here overflows. */
static const long long largest = 1LL << 60;

static uint64_t scramble(uint64_t bits)
{
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15U + 1;
    return bits;
}

static uint64_t at_random_point(number given)
{
    return (uint64_t)given.scale * given.term + (uint64_t)given.addend;
}

static long long common_factor(long long a, long long b)
{
    while (b) {
        const long long rest = a % b;
        a = b;
        b = rest;
    }
    return llabs(a);
}

static bool fits(long long amount)
{
    return amount > -largest && amount < largest;
}

static number tidy(number given)
{
    if (!fits(given.scale) || !fits(given.addend))
        return number_unknown(at_random_point(given));
    return given.scale && given.term ? given : (number){.addend = given.addend};
}

number number_of(long long constant)
{
    return tidy((number){.addend = constant});
}

number number_unknown(uint64_t seed)
{
    return (number){.scale = 1, .term = scramble(seed) | 1};
}

number number_mix(number left, unsigned operation, number right)
{
    return number_unknown(scramble(at_random_point(left) + operation) ^ at_random_point(right));
}

number number_add(number left, number right)
{
    const long long addend = left.addend + right.addend;
    if (left.term == right.term || is_constant(left) || is_constant(right))
        return tidy((number){left.scale + right.scale, addend, left.term | right.term});
    const long long scale = common_factor(left.scale, right.scale);
    return tidy((number){scale, addend,
                         (uint64_t)(left.scale / scale) * left.term +
                             (uint64_t)(right.scale / scale) * right.term});
}

static number divided(number given, long long factor)
{
    return (number){given.scale / factor, given.addend / factor, given.term};
}

number number_multiply(number left, number right)
{
    if (is_constant(left) && !is_constant(right))
        return number_multiply(right, left);
    number product = {.term = left.term};
    bool overflows = false;
    if (is_constant(right)) {
        overflows = __builtin_mul_overflow(left.scale, right.addend, &product.scale) ||
                    __builtin_mul_overflow(left.addend, right.addend, &product.addend);
    } else {
        const long long a = common_factor(left.scale, left.addend);
        const long long b = common_factor(right.scale, right.addend);
        overflows = __builtin_mul_overflow(a, b, &product.scale);
        product.term = at_random_point(divided(left, a)) * at_random_point(divided(right, b));
    }
    return overflows ? number_mix(left, '*', right) : tidy(product);
}

number number_divide(number left, number right)
{
    const long long by = right.addend;
    if (is_constant(right) && by > 0 &&
        (is_constant(left) || (left.scale % by == 0 && left.addend % by == 0)))
        return divided(left, by);
    return number_mix(left, '/', right);
}

bool is_constant(number given)
{
    return given.scale == 0;
}

bool number_is(number given, long long constant)
{
    return is_constant(given) && given.addend == constant;
}

bool number_equals(number left, number right)
{
    return at_random_point(left) == at_random_point(right);
}

bool number_exceeds(number left, number right)
{
    return left.term == right.term && right.scale >= 0 && left.scale >= right.scale &&
           left.addend >= right.addend && !number_equals(left, right);
}

bool may_overlap(number offset, long long size, long long other_offset, long long other_size)
{
    const long long distance = other_offset - offset.addend, stride = llabs(offset.scale);
    if (!stride)
        return distance < size && -distance < other_size;
    const long long within = (distance % stride + stride) % stride;
    return within < size || stride - within < other_size;
}
