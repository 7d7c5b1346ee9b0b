/* Reads what the macros of ferry_internal.h expand to: a function ferry_body_NAME, in which each
 * line declares a ferry_site_ and then takes the address of its field. */
#include "source/lint/descriptions.h"

#include "common/command.h"
#include "source/lint/constant.h"
#include "source/lint/syntax.h"
#include "source/model_store.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ALIASES = 16 };

typedef struct reading {
    model *types;
    description *into;
    unsigned aliases; /* followed so far, since a variable may be initialised with itself */
} reading;

static place place_of(reading *body, CXCursor object);
static place target_of(reading *body, CXCursor pointer);

static bool is_anonymous_member(CXCursor expression)
{
    const CXCursor held = clang_getTypeDeclaration(plain_type(expression));
    return is_kind(expression, CXCursor_MemberRefExpr) && clang_Cursor_isAnonymousRecordDecl(held);
}

/* Through bases and anonymous members. A later one of that name hides an earlier. */
static void find_member(const record *in, const char *name, uint64_t start, uint64_t *found)
{
    for (size_t i = 0; i < in->base_count; i++)
        find_member(in->bases[i].type->record, name, start + in->bases[i].bit_offset, found);
    for (size_t i = 0; i < in->member_count; i++) {
        const member *next = &in->members[i];
        if (!*next->name && next->type->record)
            find_member(next->type->record, name, start + next->bit_offset, found);
        else if (strcmp(next->name, name) == 0)
            *found = start + next->bit_offset;
    }
}

static place member_place(reading *body, CXCursor access)
{
    CXCursor whole = strip_implicit(child_at(access, 0));
    while (is_anonymous_member(whole))
        whole = strip_implicit(child_at(whole, 0));
    const CXType written = plain_type(whole);
    const bool is_arrow = written.kind != CXType_Record;
    const record *holder = model_record_of(body->types, is_arrow ? target_type(written) : written);
    if (!holder)
        return (place){0};
    place found = is_arrow ? target_of(body, whole) : place_of(body, whole);
    char *name = name_of(access);
    uint64_t start = 0;
    find_member(holder, name, 0, &start);
    free(name);
    found.first += start;
    found.last += start;
    return found;
}

static uint64_t common_divisor(uint64_t one, uint64_t other)
{
    return other ? common_divisor(other, one % other) : one;
}

static place element_place(reading *body, CXCursor array, CXCursor index)
{
    place found = target_of(body, array);
    const CXType held = plain_type(strip_implicit(array));
    const long long size = is_array(held) ? clang_Type_getSizeOf(target_type(held)) : 0;
    if (size <= 0)
        return found;
    const uint64_t width = 8 * (uint64_t)size;
    long long constant = 0;
    if (constant_integer(index, &constant)) {
        found.first += width * (uint64_t)constant;
        found.last += width * (uint64_t)constant;
    } else {
        const long long length = clang_getArraySize(held);
        found.last += length > 0 ? width * (uint64_t)(length - 1) : 0;
        found.stride = common_divisor(found.stride, width);
    }
    return found;
}

static place place_of(reading *body, CXCursor object)
{
    object = strip_casts(object);
    if (is_kind(object, CXCursor_MemberRefExpr))
        return member_place(body, object);
    if (is_kind(object, CXCursor_ArraySubscriptExpr))
        return element_place(body, child_at(object, 0), child_at(object, 1));
    if (clang_getCursorUnaryOperatorKind(object) == CXUnaryOperator_Deref)
        return target_of(body, last_child(object));
    const CXCursor named = declaration_of(object);
    if (plain_type(named).kind == CXType_LValueReference && body->aliases++ < MOST_ALIASES)
        return place_of(body, clang_Cursor_getVarDeclInitializer(named));
    return (place){0};
}

static CXCursor field_in(CXCursor object)
{
    object = strip_casts(object);
    while (clang_isExpression(object.kind) && !is_kind(object, CXCursor_MemberRefExpr))
        object = strip_casts(child_at(object, 0));
    return declaration_of(object);
}

static place target_of(reading *body, CXCursor pointer)
{
    pointer = strip_casts(pointer);
    const CXCursor named = declaration_of(pointer);
    if (clang_equalCursors(named, clang_Cursor_getArgument(body->into->body, 2)))
        return (place){.is_known = true};
    if (!clang_Cursor_isNull(address_operand(pointer)))
        return place_of(body, address_operand(pointer));
    if (is_array(plain_type(pointer)))
        return place_of(body, pointer);
    if (clang_getCursorBinaryOperatorKind(pointer) == CXBinaryOperator_Add)
        return element_place(body, child_at(pointer, 0), child_at(pointer, 1));
    if (is_kind(named, CXCursor_VarDecl) && body->aliases++ < MOST_ALIASES) {
        const CXCursor first = clang_Cursor_getVarDeclInitializer(named);
        const CXCursor object = strip_casts(first);
        /* A variable that starts at an inline array may step through it. */
        return is_array(plain_type(object)) ? element_place(body, first, clang_getNullCursor())
                                            : target_of(body, first);
    }
    const place holder = place_of(body, pointer);
    const CXCursor field = field_in(pointer);
    return (place){
        .is_known = holder.is_known,
        .in = {clang_Cursor_isNull(field) ? holder.in.field : field, holder.in.depth + 1}};
}

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static line_kind kind_of_site(const char *site)
{
    if (strcmp(site, "ARRAY") == 0 || strcmp(site, "BYTES") == 0)
        return LINE_PLAIN;
    if (strcmp(site, "ONE") == 0 || strcmp(site, "MANY") == 0)
        return LINE_OBJECTS;
    if (strcmp(site, "VALUE") == 0)
        return LINE_VALUE;
    if (strcmp(site, "INCLUDE") == 0)
        return LINE_INCLUDE;
    return strcmp(site, "INCLUDE_BYTES") == 0 ? LINE_INCLUDE_BYTES : LINE_OTHER;
}

static enum CXChildVisitResult read_site(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    line *into = data;
    if (!is_kind(cursor, CXCursor_DeclRefExpr))
        return CXChildVisit_Recurse;
    char *name = name_of(cursor);
    const char *site = after(name, "FERRY_SITE_"), *used = after(name, "ferry_describe_");
    if (site)
        into->kind = kind_of_site(site);
    if (used && !into->type_name)
        into->type_name = must(strdup(used));
    free(name);
    return CXChildVisit_Continue;
}

static void read_address(reading *body, CXCursor address)
{
    if (!body->into->line_count)
        return;
    line *latest = &body->into->lines[body->into->line_count - 1];
    if (!clang_Cursor_isNull(latest->operand))
        return;
    const bool includes = latest->kind == LINE_INCLUDE || latest->kind == LINE_INCLUDE_BYTES;
    body->aliases = 0;
    latest->operand = includes ? address : address_operand(address);
    latest->named = target_of(body, address);
    latest->target = target_of(body, latest->operand);
}

static enum CXChildVisitResult read_lines(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    reading *body = data;
    if (is_call_to(cursor, "ferry_walk_note_"))
        read_address(body, argument_at(cursor, 2));
    if (!is_kind(cursor, CXCursor_VarDecl))
        return CXChildVisit_Recurse;
    char *name = name_of(cursor);
    if (strcmp(name, "ferry_site_") == 0) {
        description *into = body->into;
        into->lines = grow_array(into->lines, into->line_count, sizeof(line));
        line *added = &into->lines[into->line_count++];
        *added = (line){.kind = LINE_OTHER, .operand = clang_getNullCursor()};
        clang_visitChildren(cursor, read_site, added);
    } else if (strcmp(name, "ferry_slot_") == 0 || strcmp(name, "ferry_address_") == 0) {
        read_address(body, clang_Cursor_getVarDeclInitializer(cursor));
    }
    free(name);
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_bodies(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    description_list *list = data;
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (!is_kind(cursor, CXCursor_FunctionDecl))
        return clang_isDeclaration(cursor.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    char *function = name_of(cursor);
    const char *name = after(function, "ferry_body_");
    if (name && clang_isCursorDefinition(cursor) && clang_Cursor_getNumArguments(cursor) == 5) {
        list->items = grow_array(list->items, list->count, sizeof(description));
        list->items[list->count++] = (description){.name = must(strdup(name)), .body = cursor};
    }
    free(function);
    return CXChildVisit_Continue;
}

description_list descriptions_in(const unit *parsed)
{
    description_list list = {0};
    clang_visitChildren(clang_getTranslationUnitCursor(parsed->tree), find_bodies, &list);
    if (!list.count)
        return list;
    list.types = model_build(parsed);
    for (size_t i = 0; i < list.count; i++) {
        description *each = &list.items[i];
        const CXType self = plain_type(clang_Cursor_getArgument(each->body, 2));
        each->described = model_type(list.types, target_type(self));
        clang_visitChildren(each->body, read_lines, &(reading){list.types, each, 0});
    }
    return list;
}

void descriptions_free(description_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        for (size_t j = 0; j < list.items[i].line_count; j++)
            free(list.items[i].lines[j].type_name);
        free(list.items[i].lines);
        free(list.items[i].name);
    }
    free(list.items);
    model_free(list.types);
}

const description *description_named(const description_list *list, const char *name)
{
    for (size_t i = 0; name && i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

bool same_region(region one, region other)
{
    return one.depth == other.depth && (!one.depth || clang_equalCursors(one.field, other.field));
}
