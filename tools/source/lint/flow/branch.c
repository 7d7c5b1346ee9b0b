/* Conditions, and the expressions that choose. */
#include "source/lint/flow/interpreter.h"

/* To test a new pointer is to ask whether its allocation succeeded. */
value truth_of(flow *f, value given)
{
    if (given.is == VALUE_NUMBER && is_constant(given.amount))
        given.amount = number_of(given.amount.addend != 0);
    else if (given.is == VALUE_NUMBER)
        given.amount = number_mix(given.amount, '!', given.amount);
    if (given.is != VALUE_POINTER)
        return (value){
            .is = given.is, .marks = given.marks, .amount = given.amount, .block = given.block};
    if (!given.block->is_whole)
        return unknown;
    value exists = number_value(number_of(life_of(f, given.block).is != LIFE_FAILED));
    if (given.block->allocation && number_is(exists.amount, 1)) {
        exists.marks = MARK_STATUS;
        exists.block = given.block;
    }
    return exists;
}

static state failure(flow *f, value status)
{
    const state success = f->now;
    f->now.failed_after = tick(f);
    f->now.path = tick(f);
    f->now.in_flight = NULL;
    if (status.block)
        set_entry(f, status.block->id, (entry){.is = LIFE_FAILED});
    const state failed = f->now;
    f->now = success;
    return failed;
}

/* A condition's outcome is kept like a variable, so that a second test of it goes the same way. */
static const cell *outcome_of(flow *f, number condition)
{
    const CXCursor none = clang_getNullCursor();
    cell *found = table_get(&f->outcomes, none, (uintptr_t)condition.term);
    if (!found) {
        found = ARENA_NEW(&f->memory, cell);
        *found = (cell){.within = &f->nowhere, .id = ++f->ids};
        table_set(&f->outcomes, &f->memory, none, (uintptr_t)condition.term, found);
    }
    return found;
}

static state take_arm(flow *f, state start, const cell *outcome, bool holds)
{
    f->now = start;
    f->now.path = tick(f);
    if (outcome)
        set_entry(f, outcome->id,
                  (entry){.place = outcome, .held = number_value(number_of(holds))});
    return f->now;
}

static state split_on(flow *f, value truth)
{
    const cell *outcome =
        truth.is == VALUE_NUMBER && !is_known(truth) ? outcome_of(f, truth.amount) : NULL;
    if (outcome && is_known(held_in(&f->now, outcome)))
        truth = held_in(&f->now, outcome);
    const bool is_status = truth.marks & MARK_STATUS;
    f->has_tested_pitch |= (truth.marks & MARK_PITCH) != 0;
    state other = f->now;
    /* After one failure, a status no longer says what a second test of it will find. */
    if (!is_known(truth) || (is_status && (other.failed_after || other.may_have_failed))) {
        other.may_leak |= is_status;
        const state fails = take_arm(f, other, outcome, false);
        take_arm(f, other, outcome, true);
        return fails;
    }
    if (is_status)
        other = failure(f, truth);
    else
        other.is_reached = false;
    if (truth.amount.addend)
        return other;
    const state likely = f->now;
    f->now = other;
    return likely;
}

static state inverted(flow *f, state other)
{
    const state holds = f->now;
    f->now = other;
    return holds;
}

/* Of `a && b`, or with the senses inverted, of `a || b`. */
static state split_both(flow *f, CXCursor condition, bool is_or)
{
    meeting fails = {0};
    for (unsigned i = 0; i < 2; i++) {
        const state other = split(f, child_at(condition, i));
        const state goes_on = is_or ? other : inverted(f, other);
        go_to(f, &fails);
        f->now = goes_on;
    }
    const state passes = f->now;
    f->now.is_reached = false;
    meet(f, &fails, (fork_point){.departures = ~0U});
    return is_or ? passes : inverted(f, passes);
}

state split(flow *f, CXCursor condition)
{
    const CXCursor bare = strip_implicit(condition);
    const enum CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(bare);
    const bool is_not = clang_getCursorUnaryOperatorKind(bare) == CXUnaryOperator_LNot;
    if (f->depth < MOST_DEPTH &&
        (is_not || operation == CXBinaryOperator_LAnd || operation == CXBinaryOperator_LOr)) {
        f->depth++;
        const state other = is_not ? inverted(f, split(f, last_child(bare)))
                                   : split_both(f, bare, operation == CXBinaryOperator_LOr);
        f->depth--;
        return other;
    }
    const cleanup *kept = f->cleanups;
    const value truth = truth_of(f, evaluate(f, condition));
    destroy_down_to(f, kept);
    return split_on(f, truth);
}

/* The result goes through memory, so that it meets as any variable would. */
value evaluate_choice(flow *f, CXCursor expression, bool wants_place)
{
    const bool is_logic = expression.kind != CXCursor_ConditionalOperator;
    const fork_point start = fork_here(f);
    const value result = new_block(f, MEMORY_STACK, expression);
    const cleanup *kept = f->cleanups;
    const state other = split(f, is_logic ? expression : child_at(expression, 0));
    meeting end = {0};
    for (unsigned arm = 1; arm <= 2; arm++) {
        const CXCursor chosen = child_at(expression, arm);
        const value given = is_logic      ? number_value(number_of(arm == 1))
                            : wants_place ? place_of(f, chosen)
                                          : evaluate(f, chosen);
        store(f, result, f->pointer_size, given);
        for (; f->cleanups != kept; f->cleanups = f->cleanups->earlier)
            expose(f, f->cleanups->place); /* it exists on one path only */
        go_to(f, &end);
        f->now = other;
    }
    f->now.is_reached = false;
    meet(f, &end, start);
    const value chosen = held_at(f, result);
    store(f, result, f->pointer_size, unknown);
    if (wants_place && chosen.is != VALUE_POINTER)
        f->now.epoch = tick(f); /* either may be assigned to */
    return chosen;
}
