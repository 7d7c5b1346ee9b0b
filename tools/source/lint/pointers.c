#include "source/lint/pointers.h"

#include "source/lint/api.h"
#include "source/lint/classes.h"
#include "source/lint/evidence.h"
#include "source/lint/functions.h"
#include "source/lint/syntax.h"

#include <stdlib.h>

bool is_allocator(CXCursor call)
{
    const api *known = api_of(call);
    return known && known->roles[0] == 'o';
}

/* libclang does not say which operator is called, nor with what, so the text must be plain. */
bool is_plain_new(subject *file, CXCursor expression)
{
    if (expression.kind != CXCursor_CXXNewExpr || file_mentions(file, "operator new"))
        return false;
    char *text = text_of(expression);
    const bool is_plain = matches_pattern(text, "new [!(]*");
    free(text);
    return is_plain && !facts_of(file, target_type(plain_type(expression)))->is_library;
}

CXCursor initial_value(CXCursor declaration)
{
    return is_kind(declaration, CXCursor_VarDecl) ? clang_Cursor_getVarDeclInitializer(declaration)
                                                  : clang_getNullCursor();
}

bool is_unset(CXCursor value)
{
    return clang_Cursor_isNull(value) || is_kind(value, CXCursor_IntegerLiteral) ||
           is_kind(value, CXCursor_GNUNullExpr) || is_kind(value, CXCursor_CXXNullPtrLiteralExpr);
}

bool refers_to(CXCursor expression, CXCursor declaration)
{
    return !clang_Cursor_isNull(declaration) &&
           clang_equalCursors(declaration_of(expression), declaration);
}

CXCursor assigned_by(CXCursor expression)
{
    return clang_getCursorBinaryOperatorKind(expression) == CXBinaryOperator_Assign
               ? declaration_of(child_at(expression, 0))
               : clang_getNullCursor();
}

/* An element of an array of pointers goes by the name of the array. */
static CXCursor without_subscripts(CXCursor expression)
{
    expression = strip_casts(expression);
    while (is_kind(expression, CXCursor_ArraySubscriptExpr))
        expression = strip_casts(child_at(expression, 0));
    return expression;
}

static bool returns_device_memory(CXCursor expression)
{
    return is_call_to(strip_casts(expression), "clSVMAlloc");
}

static CXCursor shown_on_device(CXCursor use)
{
    if (clang_getCursorBinaryOperatorKind(use) == CXBinaryOperator_Assign &&
        returns_device_memory(last_child(use)))
        return assigned_by(use);
    const api *known = api_of(use);
    if (!known || known->kind == MEMORY_PINNED || known->kind == MEMORY_MALLOC)
        return clang_getNullCursor();
    if (known->does == ACTION_RELEASE && known->kind == MEMORY_DEVICE)
        return declaration_of(api_argument(known, use, 'x'));
    return declaration_of(without_subscripts(address_operand(api_argument(known, use, 'o'))));
}

static bool is_kernel_parameter(CXCursor declared)
{
    return is_kind(declared, CXCursor_ParmDecl) &&
           is_kernel(clang_getCursorSemanticParent(declared));
}

bool is_device_pointer(subject *file, CXCursor expression)
{
    if (is_driver_pointer(clang_getCursorType(expression)))
        return true;
    const CXCursor declared = declaration_of(without_subscripts(expression));
    if (!is_pointer(expression) || !clang_isDeclaration(clang_getCursorKind(declared)))
        return false;
    return returns_device_memory(initial_value(declared)) || is_kernel_parameter(declared) ||
           has_clue(file, shown_on_device, declared);
}

bool is_number(CXType plain)
{
    return (plain.kind >= CXType_Bool && plain.kind <= CXType_LongDouble) ||
           plain.kind == CXType_Enum;
}

static enum CXVisitorResult take_first(CXCursor field, CXClientData type)
{
    *(CXType *)type = plain_type(field);
    return CXVisit_Break;
}

bool can_hold_address(CXType plain)
{
    while (is_array(plain) || plain.kind == CXType_Record) {
        CXType first = target_type(plain);
        if (is_kind(clang_getTypeDeclaration(plain), CXCursor_UnionDecl))
            return clang_Type_getSizeOf(plain) >= (long long)sizeof(void *);
        if (plain.kind == CXType_Record)
            clang_Type_visitFields(plain, take_first, &first);
        plain = first;
    }
    if (is_integer(plain))
        return clang_Type_getSizeOf(plain) >= (long long)sizeof(void *);
    return !is_number(plain);
}

bool prints_as_text(CXCursor expression, CXCursor argument)
{
    if (target_type(plain_type(argument)).kind != CXType_Char_S)
        return false;
    const CXCursor format = strip_casts(argument_at(expression, is_spelled(expression, "fprintf")));
    return is_spelled(expression, "?(f)printf")
               ? format.kind == CXCursor_StringLiteral && !is_spelled(format, "*%p*")
               : is_spelled(expression, "@(?(f)puts|operator<<|str@(len|?(n)c@(py|mp|at)))");
}

bool is_buffer_handle(CXType plain)
{
    return plain.kind == CXType_Pointer &&
           is_spelled(clang_getTypeDeclaration(target_type(plain)), "_cl_mem");
}
