/* Arithmetic, comparison, conversion and assignment. */
#include "source/lint/flow/interpreter.h"

#include <limits.h>

/* The marks and the status of two operands pass to their result. */
static value derived(value result, value left, value right)
{
    result.marks = left.marks | right.marks;
    if (result.is != VALUE_POINTER && (left.marks & MARK_STATUS) != (right.marks & MARK_STATUS))
        result.block = left.marks & MARK_STATUS ? left.block : right.block;
    return result;
}

value advance_pointer(flow *f, value pointer, CXType type, value count)
{
    const CXType element = target_type(type);
    const long long size = element.kind == CXType_Void || is_integer(type) ? 1 : size_of(element);
    const number stride = size > 0 ? number_of(size) : number_unknown(tick(f));
    if (pointer.is == VALUE_NUMBER)
        return unknown;
    return moved(pointer, number_multiply(amount_of(f, count), stride));
}

static bool is_signed(CXType type)
{
    return type.kind >= CXType_Char_S && type.kind <= CXType_Int128;
}

value convert(flow *f, value given, CXType type)
{
    if (type.kind == CXType_Bool)
        return truth_of(f, given);
    if (type.kind >= CXType_Float && type.kind <= CXType_LongDouble)
        return (value){.marks = given.marks};
    if (!is_integer(type))
        return given;
    const long long bits = 8 * size_of(type);
    if (given.is == VALUE_POINTER && bits < 8 * f->pointer_size) {
        expose(f, given);
        return unknown;
    }
    if (given.is != VALUE_NUMBER || !is_constant(given.amount))
        return given;
    const long long constant = given.amount.addend;
    const long long limit = bits < 64 ? 1LL << (bits - is_signed(type)) : LLONG_MAX;
    if (constant >= limit || constant < (is_signed(type) ? -limit : 0))
        given.amount = number_mix(given.amount, 'c', number_of(bits));
    return given;
}

static bool compare(enum CXBinaryOperatorKind operation, long long difference)
{
    switch (operation) {
    case CXBinaryOperator_LT:
        return difference < 0;
    case CXBinaryOperator_GT:
        return difference > 0;
    case CXBinaryOperator_LE:
        return difference <= 0;
    case CXBinaryOperator_GE:
        return difference >= 0;
    default:
        return (difference == 0) == (operation == CXBinaryOperator_EQ);
    }
}

static number negated(number given)
{
    return number_multiply(given, number_of(-1));
}

static number calculate(enum CXBinaryOperatorKind operation, number left, number right)
{
    const number difference = number_add(left, negated(right));
    const long long a = left.addend, b = right.addend;
    if (operation >= CXBinaryOperator_LT && operation <= CXBinaryOperator_NE &&
        is_constant(difference))
        return number_of(compare(operation, difference.addend));
    if (operation == CXBinaryOperator_Add || operation == CXBinaryOperator_Sub)
        return operation == CXBinaryOperator_Add ? number_add(left, right) : difference;
    if (operation == CXBinaryOperator_Mul)
        return number_multiply(left, right);
    if (operation == CXBinaryOperator_Div)
        return number_divide(left, right);
    if (operation == CXBinaryOperator_Shl && is_constant(right) && b >= 0 && b < 60)
        return number_multiply(left, number_of(1LL << b));
    if (is_constant(left) && is_constant(right) && a >= 0 && b >= 0) {
        if (operation == CXBinaryOperator_Rem && b)
            return number_of(a % b);
        if (operation == CXBinaryOperator_Shr && b < 60)
            return number_of(a >> b);
        if (operation == CXBinaryOperator_And || operation == CXBinaryOperator_Or)
            return number_of(operation == CXBinaryOperator_And ? a & b : a | b);
    }
    return number_mix(left, operation, right);
}

static bool is_zero(value given)
{
    return given.is == VALUE_NUMBER && number_is(given.amount, 0);
}

static value apply_to_pointer(flow *f, enum CXBinaryOperatorKind operation, value pointer,
                              CXType type, value other)
{
    if (operation == CXBinaryOperator_Add)
        return advance_pointer(f, pointer, type, other);
    if (operation == CXBinaryOperator_Sub && other.is == VALUE_NUMBER)
        return advance_pointer(f, pointer, type, number_value(negated(other.amount)));
    if ((operation == CXBinaryOperator_EQ || operation == CXBinaryOperator_NE) && is_zero(other)) {
        const value exists = truth_of(f, pointer);
        return derived(number_value(calculate(operation, amount_of(f, exists), other.amount)),
                       exists, unknown);
    }
    if (operation < CXBinaryOperator_LT || operation > CXBinaryOperator_NE) {
        expose(f, pointer);
        expose(f, other);
    }
    return unknown;
}

static value apply(flow *f, enum CXBinaryOperatorKind operation, CXCursor expression, value left,
                   value right)
{
    const CXType type = plain_type(expression);
    if (left.is == VALUE_POINTER || left.like)
        return apply_to_pointer(f, operation, left, plain_type(child_at(expression, 0)), right);
    if (right.is == VALUE_POINTER && operation != CXBinaryOperator_Sub)
        return apply_to_pointer(f, operation, right, plain_type(last_child(expression)), left);
    expose(f, right);
    if (left.is != VALUE_NUMBER || right.is != VALUE_NUMBER || type.kind == CXType_Pointer)
        return derived(unknown, left, right);
    value result =
        derived(number_value(calculate(operation, left.amount, right.amount)), left, right);
    if (type.kind == CXType_Int && is_constant(result.amount) && result.amount.addend > INT_MAX &&
        operation != CXBinaryOperator_Shl)
        result.marks |= MARK_OVERFLOW;
    return type.kind == CXType_Bool ? result : convert(f, result, type);
}

static long long scalar_size(const flow *f, CXCursor expression)
{
    return is_pointer(expression) ? f->pointer_size : size_of(plain_type(expression));
}

static void write_at(flow *f, value place, CXCursor target, value stored)
{
    tell_use(f, target, place, USER_HOST_WRITE);
    store(f, place, scalar_size(f, target), stored);
}

static value assign(flow *f, CXCursor expression)
{
    const CXCursor target = child_at(expression, 0), given = last_child(expression);
    const CXType type = plain_type(target);
    const value stored = evaluate(f, given), place = place_of(f, target);
    if (type.kind == CXType_Record) {
        tell_use(f, target, place, USER_HOST_WRITE);
        copy_object(f, place, stored, type, given);
        return place;
    }
    const bool is_new = stored.is == VALUE_POINTER && stored.block->allocation;
    const value old = is_new ? load(f, place, type, target) : unknown;
    write_at(f, place, target, stored);
    check_overwritten(f, old, expression);
    return stored;
}

value evaluate_binary(flow *f, CXCursor expression)
{
    static const enum CXBinaryOperatorKind without_assignment[] = {
        CXBinaryOperator_Mul, CXBinaryOperator_Div, CXBinaryOperator_Rem, CXBinaryOperator_Add,
        CXBinaryOperator_Sub, CXBinaryOperator_Shl, CXBinaryOperator_Shr, CXBinaryOperator_And,
        CXBinaryOperator_Xor, CXBinaryOperator_Or};
    const enum CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(expression);
    const CXCursor first = child_at(expression, 0), second = last_child(expression);
    if (operation == CXBinaryOperator_Assign)
        return assign(f, expression);
    if (operation == CXBinaryOperator_LAnd || operation == CXBinaryOperator_LOr)
        return evaluate_choice(f, expression, false);
    if (operation <= CXBinaryOperator_PtrMemI) {
        pass_over(f, expression);
        return unknown;
    }
    if (expression.kind == CXCursor_CompoundAssignOperator) {
        const value right = evaluate(f, second), place = place_of(f, first);
        const value result = apply(f, without_assignment[operation - CXBinaryOperator_MulAssign],
                                   expression, read_at(f, place, first), right);
        store(f, place, scalar_size(f, first), result);
        return result;
    }
    const value left = evaluate(f, first), right = evaluate(f, second);
    return operation == CXBinaryOperator_Comma ? right
                                               : apply(f, operation, expression, left, right);
}

static value step(flow *f, enum CXUnaryOperatorKind operation, CXCursor operand)
{
    const bool adds = operation == CXUnaryOperator_PostInc || operation == CXUnaryOperator_PreInc;
    const number change = number_of(adds ? 1 : -1);
    const value place = place_of(f, operand), old = read_at(f, place, operand);
    value changed = advance_pointer(f, old, plain_type(operand), number_value(change));
    if (old.is == VALUE_NUMBER && !is_pointer(operand))
        changed = convert(f, number_value(number_add(old.amount, change)), plain_type(operand));
    store(f, place, scalar_size(f, operand), changed);
    return operation <= CXUnaryOperator_PostDec ? old : changed;
}

value evaluate_unary(flow *f, CXCursor expression)
{
    const enum CXUnaryOperatorKind operation = clang_getCursorUnaryOperatorKind(expression);
    const CXCursor operand = last_child(expression);
    if (operation == CXUnaryOperator_AddrOf)
        return is_function(declaration_of(operand)) ? unknown : place_of(f, operand);
    if (operation == CXUnaryOperator_Deref)
        return read_at(f, evaluate(f, operand), expression);
    if (operation >= CXUnaryOperator_PostInc && operation <= CXUnaryOperator_PreDec)
        return step(f, operation, operand);
    value given = evaluate(f, operand);
    if (operation == CXUnaryOperator_Plus || operation == CXUnaryOperator_Extension)
        return given;
    if (operation == CXUnaryOperator_LNot)
        given = truth_of(f, given);
    expose(f, given);
    if (given.is != VALUE_NUMBER)
        return (value){.marks = given.marks};
    given.amount = operation == CXUnaryOperator_Minus ? negated(given.amount)
                   : operation == CXUnaryOperator_LNot
                       ? calculate(CXBinaryOperator_EQ, given.amount, number_of(0))
                       : number_mix(given.amount, operation, given.amount);
    return given;
}
