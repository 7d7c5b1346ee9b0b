#include "source/lint/syntax.h"

#include <stdlib.h>
#include <string.h>

bool is_kind(CXCursor cursor, enum CXCursorKind kind)
{
    return clang_getCursorKind(cursor) == kind;
}

typedef struct child_search {
    unsigned wanted, seen;
    CXCursor latest;
} child_search;

static enum CXChildVisitResult see_child(CXCursor child, CXCursor parent, CXClientData data)
{
    (void)parent;
    child_search *search = data;
    search->latest = child;
    return search->seen++ == search->wanted ? CXChildVisit_Break : CXChildVisit_Continue;
}

static child_search search_children(CXCursor parent, unsigned wanted)
{
    child_search search = {.wanted = wanted, .latest = clang_getNullCursor()};
    if (!clang_Cursor_isNull(parent))
        clang_visitChildren(parent, see_child, &search);
    return search;
}

CXCursor child_at(CXCursor parent, unsigned index)
{
    const child_search search = search_children(parent, index);
    return search.seen > index ? search.latest : clang_getNullCursor();
}

CXCursor last_child(CXCursor parent)
{
    return search_children(parent, ~0U).latest;
}

static enum CXChildVisitResult see_operand(CXCursor child, CXCursor parent, CXClientData latest)
{
    (void)parent;
    if (clang_isExpression(child.kind))
        *(CXCursor *)latest = child;
    return CXChildVisit_Continue;
}

CXCursor operand_of(CXCursor parent)
{
    CXCursor latest = clang_getNullCursor();
    clang_visitChildren(parent, see_operand, &latest);
    return latest;
}

typedef struct kind_search {
    enum CXCursorKind wanted;
    enum CXChildVisitResult otherwise;
} kind_search;

static enum CXChildVisitResult find_kind(CXCursor child, CXCursor parent, CXClientData data)
{
    (void)parent;
    const kind_search *search = data;
    return child.kind == search->wanted ? CXChildVisit_Break : search->otherwise;
}

bool has_child(CXCursor parent, enum CXCursorKind kind)
{
    return clang_visitChildren(parent, find_kind, &(kind_search){kind, CXChildVisit_Continue});
}

bool contains(CXCursor code, enum CXCursorKind kind)
{
    return code.kind == kind ||
           clang_visitChildren(code, find_kind, &(kind_search){kind, CXChildVisit_Recurse});
}

bool is_cast(CXCursor expression)
{
    return is_kind(expression, CXCursor_CStyleCastExpr) ||
           is_kind(expression, CXCursor_CXXStaticCastExpr) ||
           is_kind(expression, CXCursor_CXXReinterpretCastExpr) ||
           is_kind(expression, CXCursor_CXXConstCastExpr) ||
           is_kind(expression, CXCursor_CXXFunctionalCastExpr);
}

CXCursor strip_implicit(CXCursor expression)
{
    while (is_kind(expression, CXCursor_ParenExpr) || is_kind(expression, CXCursor_UnexposedExpr)) {
        const child_search inside = search_children(expression, 1);
        if (inside.seen != 1 || !clang_isExpression(clang_getCursorKind(inside.latest)))
            break;
        expression = inside.latest;
    }
    return expression;
}

CXCursor strip_casts(CXCursor expression)
{
    expression = strip_implicit(expression);
    while (is_cast(expression))
        expression = strip_implicit(last_child(expression));
    return expression;
}

CXCursor address_operand(CXCursor expression)
{
    expression = strip_casts(expression);
    if (clang_getCursorUnaryOperatorKind(expression) != CXUnaryOperator_AddrOf)
        return clang_getNullCursor();
    return strip_implicit(last_child(expression));
}

CXCursor declaration_of(CXCursor expression)
{
    expression = strip_casts(expression);
    if (is_kind(expression, CXCursor_DeclRefExpr) || is_kind(expression, CXCursor_MemberRefExpr))
        return clang_getCursorReferenced(expression);
    return clang_getNullCursor();
}

CXCursor argument_at(CXCursor call, unsigned index)
{
    return clang_Cursor_getArgument(call, index);
}

static enum CXChildVisitResult see_parameter(CXCursor child, CXCursor parent, CXClientData search)
{
    return child.kind == CXCursor_ParmDecl ? see_child(child, parent, search)
                                           : CXChildVisit_Continue;
}

CXCursor parameter_at(CXCursor function, unsigned index)
{
    child_search search = {.wanted = index};
    return clang_visitChildren(function, see_parameter, &search) ? search.latest
                                                                 : clang_getNullCursor();
}

CXType plain_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool is_array(CXType plain)
{
    return clang_getArrayElementType(plain).kind != CXType_Invalid;
}

bool is_integer(CXType plain)
{
    return plain.kind >= CXType_Char_U && plain.kind <= CXType_Int128;
}

CXType target_type(CXType plain)
{
    return is_array(plain) ? clang_getArrayElementType(plain) : clang_getPointeeType(plain);
}

bool is_pointer(CXCursor expression)
{
    const CXType type = plain_type(expression);
    if (!is_array(type))
        return type.kind == CXType_Pointer;
    /* Arithmetic on such a parameter keeps its type, but a reference to an array is an array. */
    const CXCursor named = declaration_of(expression);
    return is_kind(strip_implicit(expression), CXCursor_BinaryOperator) ||
           (is_kind(named, CXCursor_ParmDecl) && is_array(plain_type(named)));
}

bool is_driver_pointer(CXType written)
{
    for (;;) {
        const CXCursor declared = clang_getTypeDeclaration(written);
        if (!is_kind(declared, CXCursor_TypedefDecl) && !is_kind(declared, CXCursor_TypeAliasDecl))
            return false;
        char *name = name_of(declared);
        const bool found = strcmp(name, "CUdeviceptr") == 0;
        free(name);
        if (found)
            return true;
        written = clang_getTypedefDeclUnderlyingType(declared);
    }
}

bool is_reference(CXType type)
{
    const enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    return kind == CXType_LValueReference || kind == CXType_RValueReference;
}

bool is_function(CXCursor declaration)
{
    return declaration.kind == CXCursor_FunctionDecl || declaration.kind == CXCursor_CXXMethod ||
           declaration.kind == CXCursor_Constructor || declaration.kind == CXCursor_Destructor ||
           declaration.kind == CXCursor_ConversionFunction ||
           declaration.kind == CXCursor_FunctionTemplate;
}

bool has_static_storage(CXCursor declaration)
{
    return declaration.kind == CXCursor_VarDecl &&
           clang_Cursor_hasVarDeclGlobalStorage(declaration);
}

bool is_from_system(CXCursor declaration)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
}
