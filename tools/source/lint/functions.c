#include "source/lint/functions.h"

#include "source/damage.h"
#include "source/lint/classes.h"
#include "source/lint/pointers.h"
#include "source/lint/syntax.h"

enum { MOST_REACHED = 64 };

typedef struct callee {
    struct callee *next;
    function *called;
} callee;

typedef struct outliner {
    subject *file;
    function **end; /* of the file's list */
    function *current;
    bool is_device_code;
} outliner;

bool is_kernel(CXCursor declaration)
{
    return is_function(declaration) && has_child(declaration, CXCursor_CUDAGlobalAttr);
}

static bool runs_on_device(CXCursor declaration)
{
    return has_child(declaration, CXCursor_CUDADeviceAttr) || is_kernel(declaration);
}

bool runs_on_host(CXCursor declaration)
{
    return !runs_on_device(declaration) || has_child(declaration, CXCursor_CUDAHostAttr);
}

bool is_launch(CXCursor call)
{
    const CXCursor second = child_at(call, 1);
    return (is_kind(second, CXCursor_CallExpr) &&
            is_spelled(second, "@(__cudaPushCallConfiguration|cudaConfigureCall)")) ||
           (is_spelled(call, "cudaLaunchKernelEx") && clang_Cursor_getNumArguments(call) >= 2);
}

function *function_of(const subject *file, CXCursor declaration)
{
    return is_function(declaration)
               ? table_get(&file->outlines, clang_getCursorDefinition(declaration), 0)
               : NULL;
}

static function *add_function(outliner *state, CXCursor declaration)
{
    subject *file = state->file;
    function *added = function_of(file, declaration);
    if (added || !is_function(declaration))
        return added;
    const CXCursor definition = clang_getCursorDefinition(declaration);
    if (!is_function(definition) || is_from_system(definition) ||
        clang_CXXMethod_isDefaulted(definition) ||
        !is_kind(last_child(definition), CXCursor_CompoundStmt))
        return NULL;
    added = *state->end = ARENA_NEW(&file->memory, function);
    added->definition = definition;
    added->is_instance = is_function(clang_getSpecializedCursorTemplate(definition));
    state->end = &added->next;
    table_set(&file->outlines, &file->memory, definition, 0, added);
    return added;
}

static void add_callee(outliner *state, function *called)
{
    subject *file = state->file;
    if (!called || table_get(&file->outlines, called->definition, (uintptr_t)state->current))
        return;
    callee *added = ARENA_NEW(&file->memory, callee);
    *added = (callee){state->current->callees, called};
    state->current->callees = added;
    table_set(&file->outlines, &file->memory, called->definition, (uintptr_t)state->current, added);
}

/* Counts are kept for each function, and for the file's device code. */
static void count_use(outliner *state, CXCursor expression, int change)
{
    subject *file = state->file;
    const CXCursor declared = clang_getCanonicalCursor(declaration_of(expression));
    if (!clang_isDeclaration(declared.kind) || is_function(declared))
        return;
    const uintptr_t tags[] = {(uintptr_t)state->current, (uintptr_t)file};
    for (size_t i = 0; i < (state->is_device_code ? 2U : 1U); i++) {
        int *count = table_get(&file->outlines, declared, tags[i]);
        if (!count)
            table_set(&file->outlines, &file->memory, declared, tags[i],
                      count = ARENA_NEW(&file->memory, int));
        *count += change;
    }
}

static void see_store(outliner *state, CXCursor target)
{
    const CXCursor variable = declaration_of(target);
    const bool is_local = is_kind(strip_casts(target), CXCursor_DeclRefExpr) &&
                          !has_static_storage(variable) && !is_reference(plain_type(variable));
    if (!is_local && (is_pointer(target) || facts_of(state->file, plain_type(target))->has_pointer))
        state->current->traits |= TRAIT_STORES_POINTERS;
    if (!is_reference(plain_type(variable)))
        count_use(state, target, -1);
}

static void see_call(outliner *state, CXCursor call)
{
    const CXCursor named = clang_getCursorReferenced(call);
    function *called = add_function(state, named);
    add_callee(state, called);
    if (is_gpu_api(api_of(call)) || is_launch(call) || is_in_namespace(named, "thrust"))
        state->current->traits |= TRAIT_USES_GPU;
    if (is_spelled(call, "memcpy"))
        state->current->traits |= TRAIT_BUILDS_OBJECTS | TRAIT_STORES_POINTERS;
    if (is_spelled(call, "operator="))
        see_store(state, argument_at(call, 0));
    else if (clang_Cursor_isDynamicCall(call) ||
             (!called && !is_from_system(named) && !clang_CXXMethod_isDefaulted(named) &&
              !is_spelled(call, "__builtin*")))
        state->current->traits |= TRAIT_STORES_POINTERS;
    if (is_spelled(call, "printf"))
        for (int i = 1; i < clang_Cursor_getNumArguments(call); i++)
            if (is_pointer(argument_at(call, (unsigned)i)) &&
                !prints_as_text(call, argument_at(call, (unsigned)i)))
                count_use(state, argument_at(call, (unsigned)i), -1);
}

static bool is_comparison(CXCursor code)
{
    const enum CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(code);
    return (operation >= CXBinaryOperator_LT && operation <= CXBinaryOperator_NE) ||
           (operation == CXBinaryOperator_Sub && is_pointer(last_child(code)));
}

static bool discards_pointer(CXCursor code)
{
    const CXType type = plain_type(code);
    return is_cast(code) && (type.kind == CXType_Void || is_integer(type)) &&
           !is_cast(strip_implicit(last_child(code)));
}

static enum CXChildVisitResult outline(CXCursor code, CXCursor parent, CXClientData data)
{
    outliner *state = data;
    state->current->size++;
    if (is_function(code)) { /* of a local class */
        add_function(state, code);
        return CXChildVisit_Continue;
    }
    if (code.kind == CXCursor_CompoundStmt && parent.kind == CXCursor_LambdaExpr) {
        add_callee(state,
                   add_function(state, facts_of(state->file, plain_type(parent))->call_operator));
        return CXChildVisit_Continue;
    }
    if (code.kind == CXCursor_DeclRefExpr || code.kind == CXCursor_MemberRefExpr) {
        count_use(state, code, 1);
        const CXCursor named = clang_getCursorReferenced(code);
        function *referred = add_function(state, named);
        if (referred)
            referred->is_named = true;
        if (is_kernel(named) || (named.kind == CXCursor_VarDecl && is_device_variable(named)))
            state->current->traits |= TRAIT_USES_GPU;
    } else if (code.kind == CXCursor_CallExpr) {
        see_call(state, code);
    } else if (code.kind == CXCursor_CXXNewExpr) {
        state->current->traits |= TRAIT_BUILDS_OBJECTS | TRAIT_STORES_POINTERS;
    } else if (code.kind == CXCursor_CUDADeviceAttr) {
        state->current->traits |= TRAIT_USES_GPU;
    } else if (clang_getCursorBinaryOperatorKind(code) == CXBinaryOperator_Assign) {
        see_store(state, child_at(code, 0));
    } else if (is_comparison(code)) {
        count_use(state, child_at(code, 0), -1);
        count_use(state, last_child(code), -1);
    } else if (discards_pointer(code)) {
        count_use(state, last_child(code), -1);
    }
    return code.kind == CXCursor_UnaryExpr /* sizeof */ ? CXChildVisit_Continue
                                                        : CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_written(CXCursor cursor, CXCursor parent, CXClientData state)
{
    (void)parent;
    if (clang_isDeclaration(cursor.kind) && is_from_system(cursor))
        return CXChildVisit_Continue;
    if (is_function(cursor) && clang_isCursorDefinition(cursor))
        add_function(state, cursor);
    return is_function(cursor) || cursor.kind == CXCursor_VarDecl ? CXChildVisit_Continue
                                                                  : CXChildVisit_Recurse;
}

/* A lambda or a local class is where the function round it is. */
bool is_device_code(CXCursor declaration)
{
    for (CXCursor scope = declaration; clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (is_function(scope) && runs_on_device(scope))
            return true;
    return false;
}

bool is_device_variable(CXCursor declaration)
{
    return has_child(declaration, CXCursor_CUDADeviceAttr) ||
           has_child(declaration, CXCursor_CUDAConstantAttr);
}

void find_functions(subject *file)
{
    outliner state = {.file = file, .end = &file->functions};
    clang_visitChildren(clang_getTranslationUnitCursor(file->parsed->tree), find_written, &state);
    damage known = damage_of(file->parsed);
    for (state.current = file->functions; state.current; state.current = state.current->next) {
        state.current->is_broken = is_damaged(&known, state.current->definition);
        state.is_device_code = is_device_code(state.current->definition);
        clang_visitChildren(state.current->definition, outline, &state);
    }
    damage_free(&known);
    for (const function *each = file->functions; each; each = each->next)
        if (each->is_named && is_device_code(each->definition))
            file->device_traits |= each->traits;
}

static bool is_listed(function *const *list, const function *wanted)
{
    while (*list && *list != wanted)
        list++;
    return *list != NULL;
}

/* The function and the nearest of those that it calls, ending with NULL. */
static function *const *reach_of(subject *file, function *caller)
{
    if (caller->reach)
        return caller->reach;
    function **reach = (function **)arena_take(&file->memory, (MOST_REACHED + 1) * sizeof *reach);
    size_t count = 0;
    reach[count++] = caller;
    for (size_t i = 0; i < count; i++)
        for (const callee *each = reach[i]->callees; each && count < MOST_REACHED;
             each = each->next)
            if (!is_listed(reach, each->called))
                reach[count++] = each->called;
    return caller->reach = reach;
}

bool has_trait(subject *file, function *caller, trait wanted)
{
    function *const *reach = reach_of(file, caller);
    for (function *const *each = reach; *each; each++)
        if ((*each)->traits & wanted)
            return true;
    return reach[MOST_REACHED - 1] != NULL; /* those beyond may have it */
}

static bool is_used(const subject *file, CXCursor declaration, const void *by)
{
    const int *count =
        table_get(&file->outlines, clang_getCanonicalCursor(declaration), (uintptr_t)by);
    return count && *count > 0;
}

bool makes_use_of(subject *file, function *caller, CXCursor declaration)
{
    for (function *const *each = reach_of(file, caller); *each; each++)
        if (is_used(file, declaration, *each))
            return true;
    return false;
}

bool device_makes_use_of(const subject *file, CXCursor declaration)
{
    return is_used(file, declaration, file);
}
