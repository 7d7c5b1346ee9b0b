/* Variables, and what lambdas capture. */
#include "source/lint/flow/interpreter.h"

#include "common/command.h"
#include "source/lint/evidence.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CAPTURES = 32 };

static void name(flow *f, CXCursor declared, uintptr_t scope, value place)
{
    value *kept = ARENA_NEW(&f->memory, value);
    *kept = place;
    table_set(&f->names, &f->memory, declared, scope, kept);
}

void bind_variable(flow *f, CXCursor declared, value place)
{
    name(f, declared, (uintptr_t)f->frame, place);
}

/* clang drops __managed__, so only the text before the name tells. A macro may hide it there. */
static bool may_be_managed(flow *f, CXCursor declared)
{
    CXFile file = NULL;
    unsigned end = 0;
    clang_getExpansionLocation(clang_getCursorLocation(declared), &file, NULL, NULL, &end);
    if (!file || !file_mentions(f->file, "__managed__"))
        return false;
    const char *text = clang_getFileContents(f->file->parsed->tree, file, NULL);
    unsigned start = end;
    while (start && text[start - 1] != ';')
        start--;
    char *words = must(strndup(text + start, end - start));
    const bool is_doubtful = start == end || matches_pattern(words, "*@(managed|[A-Z][A-Z])*");
    free(words);
    return is_doubtful;
}

/* A declaration with no definition may be of anything. */
static memory global_memory(flow *f, CXCursor declared)
{
    if (is_reference(plain_type(declared)) || may_be_managed(f, declared))
        return MEMORY_UNKNOWN;
    if (is_device_variable(declared) || is_device_variable(clang_getCursorDefinition(declared)))
        return MEMORY_SYMBOL;
    return clang_Cursor_hasVarDeclExternalStorage(declared) ||
                   is_type_named(plain_type(declared), "?(const )@(texture|surface)<*")
               ? MEMORY_UNKNOWN
               : MEMORY_STATIC;
}

static value global_place(flow *f, CXCursor declared)
{
    declared = clang_getCanonicalCursor(declared);
    const value *known = table_get(&f->names, declared, 0);
    if (known)
        return *known;
    const value place = foreign_block(f, global_memory(f, declared), declared);
    const long long size = size_of(plain_type(declared));
    place.block->is_whole = is_global(place.block);
    place.block->has_size = place.block->is_whole && size > 0;
    place.block->size = number_of(size);
    if (place.block->kind == MEMORY_SYMBOL)
        note_symbol(f, place.block);
    name(f, declared, 0, place);
    return place;
}

/* In a lambda, the place of its copy of a variable or of `this`, or of the original. */
static bool find_captured(flow *f, CXCursor declared, CXCursor use, value *place)
{
    const CXCursor closure = clang_getCursorSemanticParent(f->frame->definition);
    const part *field = table_get(&f->names, declared, clang_hashCursor(closure) | 1U);
    if (!field)
        return false;
    *place = moved(f->frame->self, number_of(field->offset));
    if (is_reference(field->type) ||
        (declared.kind == closure.kind && field->type.kind == CXType_Pointer))
        *place = load(f, *place, field->type, use);
    return true;
}

bool is_captured_self(const flow *f, CXCursor field)
{
    const CXCursor closure = clang_getCursorSemanticParent(field);
    const part *self = table_get(&f->names, closure, clang_hashCursor(closure) | 1U);
    return self && clang_equalCursors(self->declared, field);
}

value self_pointer(flow *f, CXCursor use)
{
    const CXCursor owner = clang_getCursorSemanticParent(f->frame->definition);
    value place = f->frame->self;
    if (!find_captured(f, owner, use, &place) && is_spelled(owner, "@(|\\(lambda*)") &&
        f->frame->caller)
        return unknown;
    return place;
}

/* The analysed function's own parameters, and what it captures, are named when first used. */
value variable_place(flow *f, CXCursor declared, CXCursor use)
{
    if (has_static_storage(declared))
        return global_place(f, declared);
    const value *known = table_get(&f->names, declared, (uintptr_t)f->frame);
    value place = unknown;
    if (known || find_captured(f, declared, use, &place))
        return known ? *known : place;
    place = foreign_block(f, MEMORY_UNKNOWN, declared);
    place.block->may_alias = declared.kind != CXCursor_ParmDecl;
    bind_variable(f, declared, place);
    return place;
}

void declare(flow *f, CXCursor declared)
{
    if (declared.kind != CXCursor_VarDecl) {
        if (declared.kind == CXCursor_UnexposedDecl) /* a structured binding */
            pass_over(f, declared);
        return;
    }
    const CXCursor initial = clang_Cursor_getVarDeclInitializer(declared);
    const CXType type = plain_type(declared);
    if (has_static_storage(declared) || has_child(declared, CXCursor_UnexposedAttr)) {
        pass_over(f, initial); /* it runs only once, or the variable may have a cleanup function */
        return;
    }
    if (is_reference(type)) {
        bind_variable(f, declared, place_of(f, initial)); /* which keeps a temporary alive */
        return;
    }
    const value place = new_object(f, declared, type);
    bind_variable(f, declared, place);
    const cleanup *kept = f->cleanups;
    if (!clang_Cursor_isNull(initial))
        initialise(f, place, type, initial);
    destroy_down_to(f, kept);
    destroy_later(f, place, type, declared);
}

/* A closure's field has the location of the name that it captures. */
typedef struct captures {
    const part *fields[MOST_CAPTURES];
    CXCursor variables[MOST_CAPTURES];
    size_t count;
} captures;

static enum CXChildVisitResult match_capture(CXCursor code, CXCursor parent, CXClientData data)
{
    (void)parent;
    captures *all = data;
    if (code.kind != CXCursor_VariableRef && code.kind != CXCursor_DeclRefExpr)
        return CXChildVisit_Recurse;
    for (size_t i = 0; i < all->count; i++)
        if (clang_equalLocations(clang_getCursorLocation(code),
                                 clang_getCursorLocation(all->fields[i]->declared)))
            all->variables[i] = clang_getCursorReferenced(code);
    return CXChildVisit_Continue;
}

static void capture_one(flow *f, value place, const part *field, CXCursor variable, CXCursor lambda)
{
    const bool is_self = clang_Cursor_isNull(variable);
    const bool is_declared_here = clang_equalLocations(clang_getCursorLocation(variable),
                                                       clang_getCursorLocation(field->declared));
    const CXCursor closure = clang_getTypeDeclaration(plain_type(lambda));
    table_set(&f->names, &f->memory, is_self ? closure : variable, clang_hashCursor(closure) | 1U,
              (void *)field);
    if (is_declared_here) {
        initialise(f, place, field->type, clang_Cursor_getVarDeclInitializer(variable));
        return;
    }
    const value original = is_self ? self_pointer(f, lambda) : variable_place(f, variable, lambda);
    if (is_reference(field->type) || (is_self && field->type.kind == CXType_Pointer))
        store(f, place, f->pointer_size, original);
    else if (field->type.kind == CXType_Record || is_array(field->type))
        copy_object(f, place, original, field->type, lambda);
    else
        store(f, place, size_of(field->type), load(f, original, field->type, variable));
}

void capture(flow *f, value closure, CXCursor lambda)
{
    captures all = {.count = 0};
    const part *field = facts_of(f->file, plain_type(lambda))->last_part;
    for (; field && field->offset >= 0 && all.count < MOST_CAPTURES; field = field->earlier) {
        all.variables[all.count] = clang_getNullCursor();
        all.fields[all.count++] = field;
    }
    if (field || size_of(plain_type(lambda)) <= 0) {
        pass_over(f, lambda);
        return;
    }
    clang_visitChildren(lambda, match_capture, &all);
    for (size_t i = 0; i < all.count; i++)
        capture_one(f, moved(closure, number_of(all.fields[i]->offset)), all.fields[i],
                    all.variables[i], lambda);
    if (runs_on_host(facts_of(f->file, plain_type(lambda))->call_operator))
        return;
    launch_functor(f, closure, lambda); /* whatever it is given to */
    forget(f, closure, number_value(number_of(size_of(plain_type(lambda)))));
}

static enum CXChildVisitResult expose_named(CXCursor code, CXCursor parent, CXClientData data)
{
    (void)parent;
    flow *f = data;
    const CXCursor named =
        code.kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(code) : clang_getNullCursor();
    if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl)
        expose(f, variable_place(f, named, code));
    if (code.kind == CXCursor_CXXThisExpr || code.kind == CXCursor_MemberRefExpr)
        expose(f, f->frame->self);
    if (code.kind == CXCursor_ReturnStmt || code.kind == CXCursor_GotoStmt) {
        f->departures++;
        f->now.may_leak = true;
        expose(f, f->frame->result);
    }
    return CXChildVisit_Recurse;
}

/* Takes the code to do anything with all that it names. libclang needs no stack for this walk. */
void pass_over(flow *f, CXCursor code)
{
    if (clang_Cursor_isNull(code))
        return;
    expose_named(code, code, f);
    clang_visitChildren(code, expose_named, f);
    run_unknown_code(f);
}
