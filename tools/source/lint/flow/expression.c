/* The value of an expression, or the place that it names. */
#include "source/lint/flow/interpreter.h"

#include "source/lint/constant.h"

#include <stdlib.h>

long long size_of(CXType type)
{
    return clang_Type_getSizeOf(type);
}

static value constant_value(CXCursor expression)
{
    long long constant = 0;
    return constant_integer(expression, &constant) ? number_value(number_of(constant)) : unknown;
}

static bool is_object(CXCursor expression)
{
    const CXType type = plain_type(expression);
    return type.kind == CXType_Record || (is_array(type) && !is_pointer(expression));
}

value read_at(flow *f, value place, CXCursor expression)
{
    if (is_object(expression))
        return place;
    const CXType type = plain_type(expression);
    if (clang_isVolatileQualifiedType(type)) /* which is a way to wait */
        f->now.in_flight = NULL;
    tell_use(f, expression, place, USER_HOST_READ);
    return load(f, place, type, expression);
}

/* In a template's own code, and in an anonymous union, only the name leads to the offset. */
static long long offset_of(CXCursor field, CXType holder)
{
    long long bits = clang_Cursor_getOffsetOfField(field);
    if (bits < 0 || clang_Cursor_isAnonymousRecordDecl(clang_getCursorSemanticParent(field))) {
        char *name = name_of(field);
        bits = clang_Type_getOffsetOf(holder, name);
        free(name);
    }
    return bits < 0 || clang_Cursor_isBitField(field) ? -1 : bits / 8;
}

static value member_place(flow *f, CXCursor expression)
{
    const CXCursor field = clang_getCursorReferenced(expression), object = operand_of(expression);
    if (field.kind == CXCursor_VarDecl)
        return variable_place(f, field, expression);
    const bool is_own = clang_Cursor_isNull(object) || is_kind(object, CXCursor_CXXThisExpr);
    const value holder = is_own               ? self_pointer(f, expression)
                         : is_pointer(object) ? evaluate(f, object)
                                              : place_of(f, object);
    const CXType type = is_own               ? f->frame->self_type
                        : is_pointer(object) ? target_type(plain_type(object))
                                             : plain_type(object);
    const long long offset = field.kind == CXCursor_FieldDecl ? offset_of(field, type) : -1;
    if (offset < 0) {
        if (!clang_Cursor_isBitField(field)) {
            expose(f, holder);
            forget(f, holder, unknown);
        }
        return unknown;
    }
    const value place = moved(holder, number_of(offset));
    return is_reference(plain_type(field)) ? load(f, place, plain_type(field), expression) : place;
}

static value element_place(flow *f, CXCursor expression)
{
    const CXCursor array = child_at(expression, 0);
    const value start = evaluate(f, array), index = evaluate(f, last_child(expression));
    if (target_type(plain_type(array)).kind != CXType_Invalid)
        return advance_pointer(f, start, plain_type(array), index);
    expose(f, start);
    expose(f, index);
    return unknown;
}

/* A base class other than the first is at an offset that libclang does not give. */
static value as_class(flow *f, value place, CXType from, CXType to)
{
    if (from.kind != CXType_Record || to.kind != CXType_Record)
        return place;
    for (CXType each = from;
         !clang_equalCursors(clang_getTypeDeclaration(each), clang_getTypeDeclaration(to));) {
        const class_facts *facts = facts_of(f->file, each);
        if (facts->base_count > 1 || facts_of(f->file, to)->base_count > 1) {
            expose(f, place);
            forget(f, place, unknown);
            return unknown;
        }
        if (!facts->base_count)
            break;
        const part *base = facts->last_part;
        while (base->earlier)
            base = base->earlier;
        each = base->type;
    }
    return place;
}

/* Parentheses, a cast, or something that clang adds round one expression. */
static bool is_wrapper(CXCursor expression)
{
    return is_cast(expression) || expression.kind == CXCursor_ParenExpr ||
           (expression.kind == CXCursor_UnexposedExpr &&
            clang_Cursor_isNull(child_at(expression, 1)) &&
            clang_isExpression(child_at(expression, 0).kind));
}

static value place_within(flow *f, CXCursor expression)
{
    const CXCursor named = expression.kind == CXCursor_DeclRefExpr
                               ? clang_getCursorReferenced(expression)
                               : clang_getNullCursor();
    if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl)
        return variable_place(f, named, expression);
    if (expression.kind == CXCursor_MemberRefExpr)
        return member_place(f, expression);
    if (expression.kind == CXCursor_ArraySubscriptExpr)
        return element_place(f, expression);
    if (clang_getCursorUnaryOperatorKind(expression) == CXUnaryOperator_Deref)
        return evaluate(f, last_child(expression));
    if (expression.kind == CXCursor_ConditionalOperator)
        return evaluate_choice(f, expression, true);
    if (expression.kind == CXCursor_CallExpr && returns_reference(expression))
        return evaluate_call(f, expression, unknown);
    if (expression.kind == CXCursor_StringLiteral)
        return foreign_block(f, MEMORY_STATIC, expression);
    if (is_wrapper(expression)) {
        const CXCursor inner = operand_of(expression);
        const CXType from = plain_type(inner), to = plain_type(expression);
        if (from.kind == to.kind)
            return as_class(f, place_of(f, inner), from, to);
        if (is_cast(expression) && to.kind != CXType_Record &&
            strip_implicit(inner).kind == inner.kind && size_of(from) == size_of(to))
            return place_of(f, inner); /* as in (void *&)address */
    }
    return temporary(f, expression);
}

static value variable_value(flow *f, CXCursor expression)
{
    const CXCursor named = clang_getCursorReferenced(expression);
    const bool is_variable = named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl ||
                             named.kind == CXCursor_FieldDecl;
    if (!is_variable && expression.kind == CXCursor_DeclRefExpr)
        return constant_value(expression);
    const CXType type = plain_type(named);
    if (named.kind == CXCursor_VarDecl && clang_isConstQualifiedType(type) && is_integer(type) &&
        !table_get(&f->names, named, (uintptr_t)f->frame)) {
        value constant = constant_value(expression);
        constant.marks = contains(named, CXCursor_UnaryExpr) ? MARK_SIZEOF : 0;
        if (constant.is == VALUE_NUMBER)
            return constant;
    }
    return read_at(f, place_of(f, expression), expression);
}

static value wrapped_value(flow *f, CXCursor expression)
{
    const CXCursor inner = operand_of(expression);
    const CXType type = plain_type(expression);
    if (type.kind == CXType_Void && is_kind(strip_implicit(inner), CXCursor_DeclRefExpr))
        return unknown;
    const value given = evaluate(f, inner);
    if (type.kind == CXType_Pointer)
        return as_class(f, given, target_type(plain_type(inner)), target_type(type));
    return expression.kind == CXCursor_ParenExpr ? given : convert(f, given, type);
}

static value value_within(flow *f, CXCursor expression)
{
    switch (expression.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
        return constant_value(expression);
    case CXCursor_CXXNullPtrLiteralExpr:
    case CXCursor_GNUNullExpr:
        return number_value(number_of(0));
    case CXCursor_FloatingLiteral:
    case CXCursor_SizeOfPackExpr:
        return unknown;
    case CXCursor_UnaryExpr: {
        value size = number_value(amount_of(f, constant_value(expression)));
        size.marks = MARK_SIZEOF;
        return size;
    }
    case CXCursor_CXXThisExpr:
        return self_pointer(f, expression);
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr:
        return variable_value(f, expression);
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_StringLiteral:
        return read_at(f, place_of(f, expression), expression);
    case CXCursor_UnaryOperator:
        return evaluate_unary(f, expression);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return evaluate_binary(f, expression);
    case CXCursor_ConditionalOperator:
        return evaluate_choice(f, expression, false);
    case CXCursor_CallExpr:
        if (returns_reference(expression))
            return read_at(f, place_of(f, expression), expression);
        return evaluate_call(f, expression, unknown);
    case CXCursor_CXXNewExpr:
        return evaluate_new(f, expression);
    case CXCursor_CXXDeleteExpr:
        evaluate_delete(f, expression);
        return unknown;
    case CXCursor_CXXThrowExpr:
        run_throw(f, expression);
        return unknown;
    default:
        break;
    }
    if (is_wrapper(expression) ||
        (expression.kind == CXCursor_InitListExpr && clang_Cursor_isNull(child_at(expression, 1)) &&
         !clang_Cursor_isNull(child_at(expression, 0))))
        return wrapped_value(f, expression);
    if (clang_Cursor_isNull(child_at(expression, 0))) /* a default argument, or __func__ */
        return constant_value(expression);
    if (expression.kind == CXCursor_StmtExpr)
        return run_for_value(f, child_at(expression, 0));
    pass_over(f, expression);
    return unknown;
}

static value within_limits(flow *f, CXCursor expression, value (*work)(flow *, CXCursor))
{
    if (!f->now.is_reached || clang_Cursor_isNull(expression))
        return unknown;
    if (f->depth >= MOST_DEPTH) {
        pass_over(f, expression);
        return unknown;
    }
    f->steps++;
    f->depth++;
    const value result = work(f, expression);
    f->depth--;
    return result;
}

value place_of(flow *f, CXCursor expression)
{
    return within_limits(f, expression, place_within);
}

value evaluate(flow *f, CXCursor expression)
{
    const bool has_place = is_object(expression) && expression.kind != CXCursor_BinaryOperator;
    return within_limits(f, expression, has_place ? place_within : value_within);
}
