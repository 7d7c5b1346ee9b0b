/* Follows each value that is stored, passed or returned back through its casts and offsets. Masks,
 * shifts, remainders and differences end the trail, since what they give is no longer an address.
 */
#include "source/lint/evidence.h"
#include "source/lint/pointers.h"
#include "source/lint/rule.h"
#include "source/lint/syntax.h"

#include <stdlib.h>

enum { MOST_STEPS = 32 }; /* a variable may be initialised with itself */

/* Of the typedefs for long, size_t and its like are wide everywhere, and a user's may be too. */
static bool is_long(CXType written)
{
    return written.kind == CXType_Long || written.kind == CXType_ULong;
}

static bool is_narrow(CXType written)
{
    const CXType plain = clang_getCanonicalType(written);
    return is_long(written) || (is_integer(plain) && clang_Type_getSizeOf(plain) < 8);
}

static bool is_mask(CXCursor cursor)
{
    const enum CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(cursor);
    return operation == CXBinaryOperator_And || operation == CXBinaryOperator_Rem ||
           operation == CXBinaryOperator_AndAssign || operation == CXBinaryOperator_RemAssign;
}

/* A mask made with ~ means to keep all but the lowest bits. */
static bool rounds_down(CXCursor cursor)
{
    return is_mask(cursor) &&
           clang_getCursorUnaryOperatorKind(strip_casts(last_child(cursor))) == CXUnaryOperator_Not;
}

static CXCursor low_bits_tested(CXCursor cursor)
{
    return is_mask(cursor) && !rounds_down(cursor) ? declaration_of(child_at(cursor, 0))
                                                   : clang_getNullCursor();
}

static CXCursor high_bits_taken(CXCursor cursor)
{
    return clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Shr
               ? declaration_of(child_at(cursor, 0))
               : clang_getNullCursor();
}

/* The part of the expression that carries the address, if it is one. */
static CXCursor step_back(CXCursor value)
{
    const enum CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(value);
    if (is_cast(value))
        return last_child(value);
    if (operation == CXBinaryOperator_Add || rounds_down(value) ||
        (operation == CXBinaryOperator_Sub &&
         is_kind(strip_casts(last_child(value)), CXCursor_IntegerLiteral)))
        return child_at(value, 0);
    const CXCursor element = address_operand(value);
    if (is_kind(element, CXCursor_ArraySubscriptExpr))
        return child_at(element, 0);
    /* A narrow variable is reported where it gets its value. */
    const CXCursor variable = declaration_of(value);
    return is_narrow(clang_getCursorType(variable)) ? clang_getNullCursor()
                                                    : initial_value(variable);
}

/* Arithmetic on a CUdeviceptr may keep the type's name, though it gives a size or a few bits. */
static bool is_address(subject *file, CXCursor value)
{
    return !is_cast(value) && !is_kind(value, CXCursor_BinaryOperator) &&
           !is_kind(value, CXCursor_ConditionalOperator) && is_device_pointer(file, value);
}

static void report(subject *file, CXCursor value, CXCursor pointer, CXType narrow)
{
    char *name = text_of(pointer), *type = type_name(narrow);
    json_t *finding =
        lint_error(file, &pointer_truncated_rule, value,
                   "the device pointer '%s' is put in '%s', which has %lld bits%s", name, type,
                   is_long(narrow) ? 32 : 8 * clang_Type_getSizeOf(narrow),
                   is_long(narrow) ? " on 64-bit Windows" : "");
    if (clang_Type_getSizeOf(narrow) == 8)
        lint_soften(finding, "it is wide enough on this target");
    lint_note(finding, clang_getNullCursor(), "keep it in a pointer, a CUdeviceptr or a uintptr_t");
    free(name);
    free(type);
}

/* The home is the variable or member that receives the value, where that is known. */
static void check_value(subject *file, CXCursor value, CXType destination, CXCursor home)
{
    CXType narrowest = destination;
    CXCursor part = strip_implicit(value);
    for (int step = 0; step < MOST_STEPS && !clang_Cursor_isNull(part); step++) {
        const CXType type = clang_getCursorType(part);
        if (plain_type(part).kind == CXType_Bool)
            return;
        if (is_cast(part) && is_narrow(type))
            narrowest = type;
        if (is_narrow(narrowest) && is_address(file, part)) {
            if (!has_clue(file, low_bits_tested, home) &&
                !has_clue(file, high_bits_taken, declaration_of(part)))
                report(file, value, part, narrowest);
            return;
        }
        /* A cast behind a variable was seen where the variable was declared. */
        if (!is_narrow(narrowest) && is_kind(part, CXCursor_DeclRefExpr))
            return;
        part = strip_implicit(step_back(part));
    }
}

/* Where nothing is declared, the implicit conversion has the type of the destination. */
static void check_converted(subject *file, CXCursor value)
{
    const CXCursor conversion =
        is_kind(value, CXCursor_UnexposedExpr) ? value : clang_getNullCursor();
    check_value(file, value, clang_getCursorType(conversion), clang_getNullCursor());
}

/* What is passed to `...`, a stream or to_string is being printed. */
static void check_arguments(subject *file, CXCursor call)
{
    const int declared = clang_getNumArgTypes(clang_getCursorType(clang_getCursorReferenced(call)));
    if (is_call_to(call, "operator<<") || is_call_to(call, "to_string"))
        return;
    for (int i = 0; i < declared; i++)
        check_converted(file, argument_at(call, (unsigned)i));
}

/* Anything narrower than a long is not-a-pointer-variable's to report. */
static void check_allocation(subject *file, CXCursor call)
{
    const CXCursor home = address_operand(argument_at(call, 0));
    if (is_long(clang_getCursorType(home)) && can_hold_address(plain_type(home)))
        report(file, home, home, clang_getCursorType(home));
}

static void see_cursor(subject *file, CXCursor cursor, CXCursor parent)
{
    if (is_kind(cursor, CXCursor_VarDecl)) {
        check_value(file, initial_value(cursor), clang_getCursorType(cursor), cursor);
    } else if (clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign) {
        const CXCursor left = child_at(cursor, 0);
        check_value(file, last_child(cursor), clang_getCursorType(left), declaration_of(left));
    } else if (is_allocator(cursor)) {
        check_allocation(file, cursor);
    } else if (is_kind(cursor, CXCursor_CallExpr)) {
        check_arguments(file, cursor);
    }
    if (!clang_isExpression(clang_getCursorKind(cursor)))
        return;
    if (is_kind(parent, CXCursor_InitListExpr) && is_kind(child_at(cursor, 0), CXCursor_MemberRef))
        check_converted(file, last_child(cursor));
    else if (is_kind(parent, CXCursor_InitListExpr) || is_kind(parent, CXCursor_ReturnStmt) ||
             is_kind(parent, CXCursor_Constructor))
        check_converted(file, cursor);
}

const rule pointer_truncated_rule = {
    .kind = "pointer-truncated",
    .summary = "A device pointer is put in an integer that is too narrow for it.",
    .see_cursor = see_cursor,
};
