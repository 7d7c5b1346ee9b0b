/* Looks for the size of a pointer among the factors of a size in bytes. That is right when the
 * memory holds pointers, so the call's buffers decide. */
#include "source/lint/api.h"
#include "source/lint/evidence.h"
#include "source/lint/pointers.h"
#include "source/lint/rule.h"
#include "source/lint/syntax.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FACTORS = 16 };

/* libclang has no cursor for the type in sizeof(float *), so its text must tell. */
static bool measures_pointer_type(CXCursor size)
{
    char *text = text_of(size);
    const char *star = strrchr(text, '*');
    const bool found = star && strcmp(star + 1 + strspn(star + 1, " "), ")") == 0;
    free(text);
    return found;
}

/* Such as cl_mem, whose size is all that a program can know of it. */
static bool is_handle(CXCursor pointer)
{
    const CXType target = target_type(plain_type(pointer));
    return target.kind == CXType_Record &&
           clang_Type_getSizeOf(target) == CXTypeLayoutError_Incomplete;
}

static bool is_wrong_size(subject *file, CXCursor call, const char *roles, CXCursor size)
{
    const CXCursor operand = strip_implicit(last_child(size));
    const bool pointer = is_pointer(operand) || (clang_isExpression(clang_getCursorKind(operand)) &&
                                                 is_driver_pointer(clang_getCursorType(operand)));
    if (pointer ? is_handle(operand) : !measures_pointer_type(size))
        return false;

    bool is_buffer = false, holds_data = false, may_hold_pointers = false;
    for (unsigned i = 0; roles[i]; i++) {
        if (!strchr("otfx", roles[i]))
            continue;
        const CXCursor given = strip_casts(argument_at(call, i));
        const CXCursor buffer = roles[i] == 'o' ? address_operand(given) : given;
        const CXType element = target_type(plain_type(buffer));
        if (element.kind == CXType_Pointer ||
            refers_to(address_operand(buffer), declaration_of(operand)))
            return false;
        is_buffer |= clang_equalTypes(plain_type(buffer), plain_type(operand)) &&
                     refers_to(buffer, declaration_of(operand));
        /* As in sizeof(struct grid *) for a buffer of grids. */
        is_buffer |= element.kind == CXType_Record && is_kind(operand, CXCursor_TypeRef) &&
                     clang_equalCursors(clang_getTypeDeclaration(element),
                                        clang_getTypeDeclaration(plain_type(operand)));
        if (element.kind == CXType_Invalid || element.kind == CXType_Void)
            continue;
        /* Bytes may be anything. */
        may_hold_pointers |= can_hold_address(element) || clang_Type_getSizeOf(element) == 1;
        holds_data = true;
    }
    if (is_buffer || holds_data)
        return is_buffer || !may_hold_pointers;
    /* With no typed buffer to go by: a host pointer is of no use on the device. */
    return is_kind(operand, CXCursor_DeclRefExpr) && is_number(target_type(plain_type(operand))) &&
           !is_device_pointer(file, operand);
}

static void report(subject *file, CXCursor call, CXCursor size)
{
    char *callee = callee_name(call), *text = text_of(size);
    json_t *finding =
        lint_error(file, &sizeof_pointer_rule, size,
                   "'%s' is the size of a pointer, but %s needs the size of what it points to",
                   *text ? text : "sizeof", callee);
    lint_note(
        finding, clang_getNullCursor(),
        "multiply the number of elements by the size of one, as in 'count * sizeof *pointer'");
    free(callee);
    free(text);
}

static void see_cursor(subject *file, CXCursor call, CXCursor parent)
{
    (void)parent;
    const api *known = api_of(call);
    if (!is_gpu_api(known))
        return;
    CXCursor factors[MOST_FACTORS] = {api_argument(known, call, 's')};
    for (size_t i = 0, count = 1; i < count; i++) {
        const CXCursor factor = strip_casts(factors[i]), variable = declaration_of(factor);
        if (is_kind(factor, CXCursor_UnaryExpr) &&
            is_wrong_size(file, call, known->roles, factor)) {
            report(file, call, factor);
            return;
        }
        if (count + 2 > MOST_FACTORS)
            continue;
        if (clang_getCursorBinaryOperatorKind(factor) == CXBinaryOperator_Mul) {
            factors[count++] = child_at(factor, 0);
            factors[count++] = last_child(factor);
        } else if (is_kind(variable, CXCursor_VarDecl) && !has_clue(file, assigned_by, variable)) {
            factors[count++] = initial_value(variable);
        }
    }
}

const rule sizeof_pointer_rule = {
    .kind = "sizeof-pointer",
    .summary = "The size of a pointer is used as the size of what it points to.",
    .see_cursor = see_cursor,
};
