#include "source/gen/cxx/classes.h"

#include "source/gen/text.h"
#include "source/model_store.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MEMBERS_OF_AGGREGATE = 100 }; /* as in ferry.hpp */

const char *kept(CXString string)
{
    return keep(take_string(string));
}

const char *spelling_of(CXCursor cursor)
{
    return kept(clang_getCursorSpelling(cursor));
}

static bool is_template(CXCursor cursor)
{
    return cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

static bool is_class(CXCursor cursor)
{
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
           cursor.kind == CXCursor_UnionDecl || is_template(cursor);
}

static enum CXChildVisitResult find_data(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent, (void)data;
    return cursor.kind == CXCursor_FieldDecl || cursor.kind == CXCursor_CXXBaseSpecifier
               ? CXChildVisit_Break
               : CXChildVisit_Continue;
}

/* libclang shows no children for an instance, unless the user has specialized it. */
static CXCursor as_written(CXCursor declaration)
{
    for (;;) {
        const CXCursor definition = clang_getCursorDefinition(declaration);
        const bool is_defined = !clang_Cursor_isNull(definition);
        const CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
        if (clang_Cursor_isNull(pattern) ||
            (is_defined &&
             (is_template(definition) || clang_visitChildren(definition, find_data, NULL))))
            return is_defined ? definition : declaration;
        declaration = pattern;
    }
}

static const char *qualified_name(CXCursor cursor)
{
    const CXCursor parent = clang_getCursorSemanticParent(cursor);
    const char *own = kept(clang_getCursorDisplayName(cursor));
    if (!is_class(parent) && (parent.kind != CXCursor_Namespace || !*spelling_of(parent)))
        return own;
    return text("%s::%s", qualified_name(parent), own);
}

/* Within a template its own name leads to another cursor, which has the same USR. But so have two
 * anonymous unions of one class. */
static const char *key_of(CXCursor cursor)
{
    return clang_Cursor_isAnonymous(cursor) ? text("%p", cursor.data[0])
                                            : kept(clang_getCursorUSR(cursor));
}

cxx_class *class_of(cxx_classes *all, CXCursor declaration)
{
    const CXCursor cursor = as_written(declaration);
    const char *key = key_of(cursor);
    const json_t *index = json_object_get(all->indices, key);
    if (index)
        return all->items[json_integer_value(index)];
    json_object_set_new_nocheck(all->indices, key, json_integer((json_int_t)all->count));

    cxx_class *added = keep(calloc(1, sizeof *added));
    added->cursor = cursor;
    added->record = (record){.index = all->count,
                             .name = clang_Cursor_isAnonymous(cursor) ? NULL : spelling_of(cursor),
                             .spelling = qualified_name(cursor),
                             .where = model_locate(all->layouts, cursor),
                             .is_union = cursor.kind == CXCursor_UnionDecl,
                             .is_complete = clang_isCursorDefinition(cursor)};
    for (CXCursor outer = cursor; is_class(outer); outer = clang_getCursorSemanticParent(outer))
        added->is_template |= is_template(outer);
    all->items = (cxx_class **)grow_array((void *)all->items, all->count, sizeof(cxx_class *));
    return all->items[all->count++] = added;
}

typedef struct reading {
    cxx_classes *all;
    cxx_class *into;
    member *members, *bases;
} reading;

static member *add_part(reading *so_far, member **list, size_t *count, CXCursor cursor)
{
    const cxx_type *held = cxx_type_of(so_far->all, clang_getCursorType(cursor));
    *list = grow_array(*list, *count, sizeof(member));
    member *added = &(*list)[(*count)++];
    *added = (member){.name = "", .type = &held->plain};
    if (clang_getCXXAccessSpecifier(cursor) != CX_CXXPublic)
        so_far->into->is_aggregate = false;
    return added;
}

static void read_field(reading *so_far, CXCursor cursor)
{
    cxx_class *into = so_far->into;
    const enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(cursor)).kind;
    if (kind == CXType_LValueReference || kind == CXType_RValueReference) {
        into->obstacle =
            text("no line can name the reference '%s'; make it a pointer", spelling_of(cursor));
        return;
    }
    member *field = add_part(so_far, &so_far->members, &into->record.member_count, cursor);
    if (cursor.kind == CXCursor_FieldDecl) {
        field->name = spelling_of(cursor);
        field->comment = model_comment_after(so_far->all->layouts, cursor);
    }
    into->is_aggregate &= *field->name && !field->type->is_flexible;
    into->hides_pointers |=
        cxx(field->type)->holds_pointers && clang_getCXXAccessSpecifier(cursor) != CX_CXXPublic;
}

static void read_base(reading *so_far, CXCursor cursor)
{
    cxx_class *into = so_far->into;
    const type *concrete = concrete_type(so_far->all, clang_getCursorType(cursor));
    const record *r = concrete ? concrete->record : NULL;
    into->record.has_bases = true;
    into->record.has_vtable |= clang_isVirtualBase(cursor) || (r && r->has_vtable);
    into->is_aggregate &= r && !r->member_count && !r->has_bases &&
                          clang_getCXXAccessSpecifier(cursor) == CX_CXXPublic;
    if (r && !has_pointer_members(r)) {
        if (r->has_vtable) /* it may be sent by itself */
            cxx_type_of(so_far->all, clang_getCursorType(cursor));
        return;
    }
    member *base = add_part(so_far, &so_far->bases, &into->record.base_count, cursor);
    base->name = r ? base->type->canonical : base->type->spelling;
    into->hides_pointers |= clang_getCXXAccessSpecifier(cursor) != CX_CXXPublic;
}

static enum CXChildVisitResult read_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    reading *so_far = data;
    if (cursor.kind == CXCursor_FieldDecl || clang_Cursor_isAnonymousRecordDecl(cursor))
        read_field(so_far, cursor);
    else if (cursor.kind == CXCursor_CXXBaseSpecifier)
        read_base(so_far, cursor);
    else if (clang_CXXMethod_isVirtual(cursor))
        so_far->into->record.has_vtable = true;
    else if (cursor.kind == CXCursor_Constructor ||
             clang_getTemplateCursorKind(cursor) == CXCursor_Constructor)
        so_far->into->is_aggregate = false;
    return CXChildVisit_Continue;
}

static void read_members(cxx_classes *all, cxx_class *into)
{
    reading so_far = {all, into, NULL, NULL};
    record *r = &into->record;
    into->is_aggregate = !r->is_union;
    clang_visitChildren(into->cursor, read_child, &so_far);
    r->members = so_far.members ? keep(so_far.members) : NULL;
    r->bases = so_far.bases ? keep(so_far.bases) : NULL;
    into->is_aggregate &= !r->has_vtable && r->member_count <= MOST_MEMBERS_OF_AGGREGATE;

    const type *concrete =
        into->is_template ? NULL : concrete_type(all, clang_getCursorType(into->cursor));
    if (concrete && concrete->record->refusal)
        into->obstacle = concrete->record->refusal;
    else if (concrete && !has_pointer_members(concrete->record))
        into->is_tiny = r->has_vtable ? concrete->size == all->layouts->pointer_size
                                      : has_no_room_for_pointer(all, concrete);
}

typedef struct search {
    cxx_classes *all;
    const char *name; /* NULL for all of the file's */
    bool found;
} search;

static bool has_name(CXCursor cursor, const char *name)
{
    return strcmp(spelling_of(cursor), name) == 0 || strcmp(qualified_name(cursor), name) == 0;
}

static bool holds_declarations(CXCursor cursor)
{
    return (is_class(cursor) || cursor.kind == CXCursor_Namespace ||
            cursor.kind == CXCursor_FriendDecl || cursor.kind == CXCursor_LinkageSpec ||
            cursor.kind == CXCursor_UnexposedDecl) &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static enum CXChildVisitResult find_wanted(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    search *wanted = data;
    const bool is_alias =
        cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl;
    if (is_alias && wanted->name && has_name(cursor, wanted->name))
        wanted->found |= cxx_type_of(wanted->all, clang_getCursorType(cursor))->of != NULL;
    if (!holds_declarations(cursor))
        return CXChildVisit_Continue;
    if (is_class(cursor) && clang_isCursorDefinition(cursor) && !clang_Cursor_isAnonymous(cursor) &&
        (wanted->name ? has_name(cursor, wanted->name) : model_is_in_main_file(cursor))) {
        class_of(wanted->all, cursor);
        wanted->found = true;
    }
    return CXChildVisit_Recurse;
}

/* The class that a describe(walk &, T &) or a FERRY_TYPE is for, or else no type. */
static CXType type_described_by(CXCursor cursor)
{
    if (cursor.kind == CXCursor_TypedefDecl &&
        matches(spelling_of(cursor), "^ferry_ctype_", NULL, 0))
        return clang_getCursorType(cursor);
    const bool is_function =
        cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate;
    if (is_function && strcmp(spelling_of(cursor), "describe") == 0)
        return clang_getPointeeType(clang_getArgType(clang_getCursorType(cursor), 1));
    return (CXType){.kind = CXType_Invalid};
}

static enum CXChildVisitResult find_described(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    cxx_classes *all = data;
    const CXCursor described =
        clang_getTypeDeclaration(clang_getCanonicalType(type_described_by(cursor)));
    if (is_class(described)) {
        const char *key = key_of(as_written(described));
        const json_t *index = json_object_get(all->indices, key);
        if (index)
            all->items[json_integer_value(index)]->is_described = true;
    }
    return holds_declarations(cursor) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

cxx_classes classes_read(const unit *parsed, const char *path, const char *const *names)
{
    const CXCursor top = clang_getTranslationUnitCursor(parsed->tree);
    cxx_classes all = {.plain_data = must(json_object()),
                       .indices = must(json_object()),
                       .layouts = model_build(parsed)};
    do {
        search wanted = {&all, *names, false};
        clang_visitChildren(top, find_wanted, &wanted);
        if (!wanted.found && *names)
            give_up("%s defines no class named %s", path, *names);
        if (!wanted.found)
            give_up("%s defines no class; name one that it includes with --type", path);
    } while (*names && *++names);
    for (size_t i = 0; i < all.count; i++) /* reading one may list more */
        if (all.items[i]->record.is_complete)
            read_members(&all, all.items[i]);
    clang_visitChildren(top, find_described, &all);
    return all;
}

void classes_free(cxx_classes *all)
{
    free((void *)all->items);
    json_decref(all->plain_data);
    json_decref(all->indices);
    model_free(all->layouts);
}
