/* How objects are made and copied. */
#include "source/lint/flow/interpreter.h"

#include "source/lint/pointers.h"

#include <stdlib.h>
#include <string.h>

static value bytes_of(CXType type)
{
    return size_of(type) > 0 ? number_value(number_of(size_of(type))) : unknown;
}

static void give_up_on(flow *f, value place, CXType type)
{
    expose(f, place);
    forget(f, place, bytes_of(type));
}

void copy_object(flow *f, value to, value from, CXType type, CXCursor given)
{
    tell_use(f, given, from, USER_HOST_READ);
    if (facts_of(f->file, type)->has_own_copy) { /* which may be a move */
        forget(f, to, bytes_of(type));
        give_up_on(f, from, type);
    } else {
        copy_members(f, to, from, type);
    }
}

typedef struct filling {
    flow *flow;
    value place;
    CXType type;
    long long index;
    const part *filled;
} filling;

static const part *part_after(const class_facts *facts, const part *previous, CXCursor designated)
{
    for (const part *each = facts->last_part; each; each = each->earlier)
        if (clang_Cursor_isNull(designated) ? each->earlier == previous
                                            : clang_equalCursors(each->declared, designated))
            return each;
    return NULL;
}

static enum CXChildVisitResult fill_next(CXCursor item, CXCursor list, CXClientData data)
{
    (void)list;
    filling *into = data;
    flow *f = into->flow;
    const bool is_designated =
        item.kind == CXCursor_UnexposedExpr && plain_type(item).kind == CXType_Void;
    CXType type = target_type(into->type);
    long long offset = into->index++ * size_of(type);
    if (!is_array(into->type)) {
        into->filled = part_after(facts_of(f->file, into->type), into->filled,
                                  is_designated ? clang_getCursorReferenced(child_at(item, 0))
                                                : clang_getNullCursor());
        if (!into->filled)
            return CXChildVisit_Break;
        type = into->filled->type;
        offset = into->filled->offset;
    }
    if (offset < 0 ||
        (is_designated && (is_array(into->type) || !clang_Cursor_isNull(child_at(item, 2)))))
        return CXChildVisit_Break;
    item = is_designated ? last_child(item) : item;
    const bool lacks_braces = (is_array(type) || type.kind == CXType_Record) &&
                              item.kind != CXCursor_InitListExpr &&
                              plain_type(item).kind != type.kind;
    if (lacks_braces)
        return CXChildVisit_Break;
    initialise(f, moved(into->place, number_of(offset)), type, item);
    return CXChildVisit_Continue;
}

static bool is_made_in_place(CXCursor expression)
{
    return (expression.kind == CXCursor_CallExpr && !returns_reference(expression)) ||
           expression.kind == CXCursor_InitListExpr || expression.kind == CXCursor_LambdaExpr;
}

static bool is_same_class(CXType one, CXType other)
{
    return clang_equalCursors(clang_getTypeDeclaration(one), clang_getTypeDeclaration(other));
}

static bool is_copy(CXCursor expression)
{
    const CXCursor callee = clang_getCursorReferenced(expression);
    return expression.kind == CXCursor_CallExpr &&
           (clang_CXXConstructor_isCopyConstructor(callee) ||
            clang_CXXConstructor_isMoveConstructor(callee));
}

/* What is inside wrappers, and inside the copies of a temporary that compilers leave out. */
static CXCursor maker_of(CXCursor expression, CXType type)
{
    for (;;) {
        CXCursor inner = strip_casts(expression);
        if (inner.kind == CXCursor_CompoundLiteralExpr)
            inner = operand_of(inner);
        if (!is_same_class(plain_type(inner), type))
            return expression;
        if (!is_copy(inner) || !is_made_in_place(strip_casts(argument_at(inner, 0))))
            return inner;
        expression = argument_at(inner, 0);
    }
}

static void initialise_object(flow *f, value place, CXType type, CXCursor expression)
{
    expression = maker_of(expression, type);
    if (expression.kind == CXCursor_InitListExpr) {
        filling into = {f, place, type, 0, NULL};
        if (clang_visitChildren(expression, fill_next, &into))
            pass_over(f, expression);
    } else if (expression.kind == CXCursor_LambdaExpr) {
        capture(f, place, expression);
    } else if (is_array(type) || size_of(type) <= 0) {
        give_up_on(f, place, type);
        if (expression.kind != CXCursor_StringLiteral)
            pass_over(f, expression);
    } else if (is_made_in_place(expression)) {
        evaluate_call(f, expression, place);
    } else {
        copy_object(f, place, evaluate(f, expression), type, expression);
    }
}

void initialise(flow *f, value place, CXType type, CXCursor expression)
{
    if (f->depth >= MOST_DEPTH || type.kind == CXType_Unexposed || type.kind == CXType_Auto ||
        type.kind == CXType_Dependent) {
        expose(f, place);
        pass_over(f, expression);
        return;
    }
    f->depth++;
    if (is_reference(type))
        store(f, place, f->pointer_size, place_of(f, expression));
    else if (type.kind == CXType_Record || is_array(type))
        initialise_object(f, place, type, expression);
    else
        store(f, place, size_of(type), convert(f, evaluate(f, expression), type));
    f->depth--;
}

/* A member is followed by its initialiser, and so is a base class. */
static enum CXChildVisitResult initialise_next(CXCursor child, CXCursor parent, CXClientData data)
{
    (void)parent;
    filling *into = data;
    flow *f = into->flow;
    const class_facts *facts = facts_of(f->file, into->type);
    if (child.kind == CXCursor_MemberRef)
        into->filled = part_after(facts, NULL, clang_getCursorReferenced(child));
    if (!clang_isExpression(child.kind))
        return CXChildVisit_Continue;
    const cleanup *kept = f->cleanups;
    if (into->filled && into->filled->offset >= 0) {
        initialise(f, moved(into->place, number_of(into->filled->offset)), into->filled->type,
                   child);
    } else if (!into->filled && facts->base_count <= 1 && size_of(into->type) > 0 &&
               is_kind(clang_getCursorReferenced(strip_implicit(child)), CXCursor_Constructor)) {
        initialise(f, into->place, plain_type(child), child);
    } else {
        expose(f, into->place);
        pass_over(f, child);
    }
    destroy_down_to(f, kept);
    into->filled = NULL;
    return CXChildVisit_Continue;
}

void initialise_members(flow *f, value place, CXType type, CXCursor constructor)
{
    for (const part *each = facts_of(f->file, type)->last_part; each; each = each->earlier) {
        const CXCursor given = strip_casts(operand_of(each->declared));
        if (each->offset >= 0 &&
            (given.kind == CXCursor_IntegerLiteral || given.kind == CXCursor_CXXBoolLiteralExpr ||
             given.kind == CXCursor_CXXNullPtrLiteralExpr || given.kind == CXCursor_GNUNullExpr) &&
            !is_array(each->type) && each->type.kind != CXType_Record)
            initialise(f, moved(place, number_of(each->offset)), each->type, given);
    }
    filling into = {f, place, type, 0, NULL};
    clang_visitChildren(constructor, initialise_next, &into);
}

/* A local that is returned is the result itself, and so is not destroyed. */
void return_object(flow *f, CXType type, CXCursor expression)
{
    const CXCursor maker = maker_of(expression, type);
    const CXCursor given = is_copy(maker) ? strip_implicit(argument_at(maker, 0)) : maker;
    const CXCursor variable = declaration_of(given);
    if (given.kind != CXCursor_DeclRefExpr || is_reference(plain_type(variable)) ||
        has_static_storage(variable)) {
        initialise(f, f->frame->result, type, expression);
        return;
    }
    const value local = place_of(f, given);
    copy_bytes(f, f->frame->result, local, bytes_of(type), NULL);
    if (facts_of(f->file, type)->has_destructor)
        forget(f, local, unknown);
}

value temporary(flow *f, CXCursor expression)
{
    const CXType type = plain_type(expression);
    const value place =
        new_object(f, expression, is_pointer(expression) ? clang_getCursorType(expression) : type);
    if (type.kind != CXType_Record && (!is_array(type) || is_pointer(expression))) {
        store(f, place, is_pointer(expression) ? f->pointer_size : size_of(type),
              evaluate(f, expression));
    } else if (is_made_in_place(maker_of(expression, type))) {
        initialise(f, place, type, expression);
        destroy_later(f, place, type, expression);
    } else {
        pass_over(f, expression);
        return unknown;
    }
    return place;
}

value evaluate_new(flow *f, CXCursor expression)
{
    char *text = text_of(expression);
    const bool has_count = strchr(text, '[') && strcspn(text, "[") < strcspn(text, "({");
    free(text);
    const CXType type = target_type(plain_type(expression));
    if (!is_plain_new(f->file, expression)) {
        pass_over(f, expression);
        return unknown;
    }
    CXCursor first = clang_getNullCursor();
    for (unsigned i = 0;
         !clang_isExpression(first.kind) && !clang_Cursor_isNull(child_at(expression, i)); i++)
        first = child_at(expression, i);
    const number count =
        has_count && !is_array(type) ? amount_of(f, evaluate(f, first)) : number_of(1);
    const value place = new_block(f, MEMORY_NEW, expression);
    place.block->type = type;
    place.block->size = number_multiply(count, number_of(size_of(type)));
    place.block->has_size =
        size_of(type) > 0 && !is_array(type) && (!has_count || is_integer(plain_type(first)));
    const CXCursor initial = operand_of(expression);
    if (!has_count && !clang_Cursor_isNull(initial))
        initialise(f, place, type, initial);
    else if (has_count && initial.kind == CXCursor_InitListExpr)
        pass_over(f, initial);
    return place;
}
