/* Members are matched by name, since in a template's own code that is all there is. */
#include "source/lint/rules/undescribed_member.h"

#include "common/command.h"
#include "source/lint/classes.h"
#include "source/lint/functions.h"
#include "source/lint/syntax.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HELPERS = 32, MOST_DEPTH = 16 };

static const char owners[] =
    "@(@(unique|shared|weak)_ptr|function|any|span|basic_string_view|reference_wrapper)";
static const char wrappers[] = "@(array|pair|tuple|optional|variant|atomic)";
static const char lines_with_counts[] = "@(many|array|bytes|scratch|resident|set|include_bytes)";

typedef struct reading {
    subject *file;
    const function *describer;
    json_t *named;  /* members and base classes, each with how often it is named as a whole */
    json_t *opened; /* members whose own members are named */
    const function *followed[MOST_HELPERS];
    size_t followed_count;
    int change;      /* that a mention makes: -1 takes back those in a count or a condition */
    bool is_unclear; /* the walk is given to code that is not at hand */
} reading;

static bool is_walk(CXType type)
{
    type = clang_getCanonicalType(type);
    return is_library_class(is_reference(type) ? target_type(type) : type, "ferry", "walk");
}

static char *member_name(CXCursor access)
{
    char *name = name_of(access);
    if (*name)
        return name;
    free(name);
    char *text = text_of(access);
    const char *start = text + strlen(text);
    while (start > text && !strchr(".> ", start[-1]))
        start--;
    return memmove(text, start, strlen(start) + 1);
}

/* Takes the name. */
static void count(json_t *counts, char *name, int change)
{
    json_object_set_new_nocheck(
        counts, name, json_integer(json_integer_value(json_object_get(counts, name)) + change));
    free(name);
}

static bool is_counted(const json_t *counts, const char *name)
{
    return json_integer_value(json_object_get(counts, name)) > 0;
}

static enum CXChildVisitResult read_code(CXCursor code, CXCursor parent, CXClientData data);

static void take_back(reading *state, CXCursor code)
{
    state->change = -1;
    if (read_code(code, code, state) == CXChildVisit_Recurse)
        clang_visitChildren(code, read_code, state);
    state->change = 1;
}

static void follow(reading *state, const function *helper)
{
    for (size_t i = 0; i < state->followed_count; i++)
        if (state->followed[i] == helper)
            return;
    state->is_unclear |= state->followed_count == MOST_HELPERS;
    if (state->is_unclear)
        return;
    state->followed[state->followed_count++] = helper;
    clang_visitChildren(helper->definition, read_code, state);
}

static void read_call(reading *state, CXCursor call)
{
    const CXCursor access = strip_implicit(child_at(call, 0));
    const int arguments = clang_Cursor_getNumArguments(call);
    if (is_walk(plain_type(access.kind == CXCursor_MemberRefExpr ? operand_of(access) : access))) {
        char *line = member_name(access);
        for (int i = 1; i < arguments && matches_pattern(line, lines_with_counts); i++)
            take_back(state, argument_at(call, (unsigned)i));
        free(line);
        return;
    }
    const function *helper = function_of(state->file, clang_getCursorReferenced(call));
    if (helper)
        follow(state, helper);
    for (int i = 0; i < arguments && !helper; i++)
        state->is_unclear |= is_walk(plain_type(argument_at(call, (unsigned)i)));
}

static void read_member(reading *state, CXCursor access)
{
    const CXCursor object = strip_implicit(operand_of(access)),
                   named = clang_getCursorReferenced(access);
    count(state->named, member_name(access), state->change);
    if (object.kind == CXCursor_MemberRefExpr && named.kind == CXCursor_FieldDecl &&
        !is_pointer(object)) {
        count(state->named, member_name(object), -state->change);
        count(state->opened, member_name(object), state->change);
    }
}

static CXCursor class_of(CXType type)
{
    return clang_getCursorDefinition(clang_getTypeDeclaration(
        element_type(is_reference(type) ? target_type(clang_getCanonicalType(type)) : type)));
}

static enum CXChildVisitResult read_code(CXCursor code, CXCursor parent, CXClientData data)
{
    (void)parent;
    reading *state = data;
    if (code.kind == CXCursor_MemberRefExpr)
        read_member(state, code);
    else if (code.kind == CXCursor_TypeRef ||
             code.kind == CXCursor_TemplateRef) /* a cast to a base */
        count(state->named,
              name_of(code.kind == CXCursor_TypeRef ? class_of(plain_type(code)) : code),
              state->change);
    else if (state->change > 0 && code.kind == CXCursor_CallExpr)
        read_call(state, code);
    else if (state->change > 0 && code.kind == CXCursor_IfStmt &&
             clang_isExpression(child_at(code, 0).kind))
        take_back(state, child_at(code, 0));
    else if (code.kind == CXCursor_UnexposedDecl) /* a structured binding */
        state->is_unclear = true;
    return CXChildVisit_Recurse;
}

static bool holds_pointer(subject *file, CXType type, unsigned depth)
{
    type = element_type(type);
    if (type.kind == CXType_Pointer || is_reference(type) || is_container(type) ||
        is_library_class(type, "std", owners))
        return true;
    const class_facts *facts = facts_of(file, type);
    bool holds = false;
    if (is_library_class(type, "std", wrappers))
        for (int i = 0; i < clang_Type_getNumTemplateArguments(type) && depth < MOST_DEPTH; i++)
            holds |= holds_pointer(file, clang_Type_getTemplateArgumentAsType(type, (unsigned)i),
                                   depth + 1);
    else if (facts->has_pointer) /* which takes any class of a library's to have one */
        for (const part *each = facts->last_part; each && !holds && depth < MOST_DEPTH;
             each = each->earlier)
            holds = holds_pointer(file, each->type, depth + 1);
    return holds;
}

static void report(const reading *state, CXCursor member, const char *name)
{
    const CXCursor at = state->describer->definition;
    char *described = name_of(class_of(plain_type(parameter_at(at, 1))));
    const bool is_raw = element_type(plain_type(member)).kind == CXType_Pointer;
    json_t *finding =
        lint_error(state->file, &undescribed_pointer_rule, at,
                   "the description of '%s' leaves out '%s', so the device gets a host address",
                   described, name);
    lint_note(finding, member, "it is declared here");
    lint_note(finding, clang_getNullCursor(), "%s, or leave it behind with w.host_only",
              is_raw ? "describe it with w.one, w.many, w.string or w.inside"
                     : "name it in w(...)");
    free(described);
}

static void check_class(const reading *state, CXType type, unsigned depth);

/* Its description is run for each class that a FERRY_DERIVED lists, perhaps in another file. */
static bool may_head_family(subject *file, CXType base)
{
    return !clang_Cursor_isNull(facts_of(file, base)->virtual_function);
}

static void check_member(const reading *state, CXCursor member, unsigned depth)
{
    const CXType type = plain_type(member);
    const bool is_base = member.kind == CXCursor_CXXBaseSpecifier;
    const CXCursor held = class_of(type);
    const bool is_anonymous = !is_base && clang_Cursor_isAnonymousRecordDecl(held);
    char *name = name_of(is_base ? held : member);
    if (!is_counted(state->named, name) && !(is_base && may_head_family(state->file, type)) &&
        holds_pointer(state->file, type, 0)) {
        if (is_base ? facts_of(state->file, type)->is_library
                    : !is_anonymous && !is_counted(state->opened, name))
            report(state, member, name);
        else if (held.kind != CXCursor_UnionDecl && depth < MOST_DEPTH)
            check_class(state, type, depth + 1);
    }
    free(name);
}

static enum CXChildVisitResult check_written(CXCursor member, CXCursor parent, CXClientData state)
{
    (void)parent;
    if (member.kind == CXCursor_FieldDecl || member.kind == CXCursor_CXXBaseSpecifier)
        check_member(state, member, 1);
    return CXChildVisit_Continue;
}

static void check_class(const reading *state, CXType type, unsigned depth)
{
    if (type.kind != CXType_Record)
        clang_visitChildren(class_of(type), check_written, (void *)state);
    for (const part *each = facts_of(state->file, type)->last_part; each; each = each->earlier)
        check_member(state, each->declared, depth);
}

void check_describe(subject *file, const function *describer)
{
    const CXCursor definition = describer->definition;
    const CXType self = plain_type(parameter_at(definition, 1));
    if (describer->is_broken || !is_spelled(definition, "describe") ||
        !is_walk(plain_type(parameter_at(definition, 0))) || !is_reference(self) ||
        class_of(self).kind == CXCursor_UnionDecl)
        return;
    reading state = {file, describer, must(json_object()), must(json_object()), .change = 1};
    follow(&state, describer);
    if (!state.is_unclear)
        check_class(&state, target_type(self), 0);
    json_decref(state.named);
    json_decref(state.opened);
}
