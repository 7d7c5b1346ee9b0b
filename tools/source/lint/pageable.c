#include "source/lint/pageable.h"

#include "source/lint/pointers.h"
#include "source/lint/syntax.h"

#include <stdlib.h>
#include <string.h>

static bool pins(CXCursor code, CXCursor variable)
{
    (void)variable;
    return is_call_to(code, "cudaHostRegister") || is_call_to(code, "cuMemHostRegister");
}

static CXCursor value_given(CXCursor code, CXCursor variable)
{
    if (clang_equalCursors(code, variable))
        return initial_value(variable);
    if (clang_getCursorBinaryOperatorKind(code) == CXBinaryOperator_Assign &&
        refers_to(child_at(code, 0), variable))
        return child_at(code, 1);
    return clang_getNullCursor();
}

static bool gives_heap(CXCursor code, CXCursor variable)
{
    const CXCursor value = strip_casts(value_given(code, variable));
    return is_call_to(value, "malloc") || is_call_to(value, "calloc") ||
           (is_kind(value, CXCursor_CXXNewExpr) && is_number(target_type(plain_type(value))));
}

static bool is_null(CXCursor value)
{
    return is_kind(value, CXCursor_CXXNullPtrLiteralExpr) || is_kind(value, CXCursor_GNUNullExpr) ||
           is_kind(value, CXCursor_IntegerLiteral);
}

static bool may_give_other(CXCursor code, CXCursor variable)
{
    const CXCursor value = strip_casts(value_given(code, variable));
    return refers_to(address_operand(code), variable) ||
           (!clang_Cursor_isNull(value) && !is_null(value) && !gives_heap(code, variable));
}

static bool is_instance_of(CXType type, const char *start)
{
    char *name = type_name(type);
    const bool is_instance = strncmp(name, start, strlen(start)) == 0;
    free(name);
    return is_instance;
}

static bool is_ordinary_vector(CXType plain)
{
    return is_instance_of(plain, "std::vector<") &&
           is_instance_of(clang_Type_getTemplateArgumentAsType(plain, 1), "std::allocator<");
}

bool is_pageable(CXCursor variable, bool own_storage)
{
    if (!is_kind(variable, CXCursor_VarDecl) || clang_Cursor_hasVarDeclGlobalStorage(variable))
        return false;
    const CXType type = plain_type(variable);
    const CXCursor function = scope_of(variable);
    if (type.kind == CXType_LValueReference || any_below(function, pins, variable))
        return false;
    return own_storage || is_array(type) || is_ordinary_vector(type) ||
           (any_below(function, gives_heap, variable) &&
            !any_below(function, may_give_other, variable));
}
