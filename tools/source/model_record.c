/* The members and bases of one record. */
#include "source/model_store.h"

#include "common/command.h"

#include <stdlib.h>
#include <string.h>

typedef struct reading {
    model *owner;
    record *into;
    CXCursor definition;
    member *members;
    size_t count;
} reading;

/* libclang shows these attributes only in the spelling: "int * __counted_by_or_null(n)". */
static const char *bound_in(model *owner, const char *spelling, const char *attribute)
{
    const char *start = strstr(spelling, attribute);
    if (!start || !(start = strchr(start, '(')))
        return NULL;
    size_t length = 0;
    start++;
    for (int depth = 1; start[length]; length++)
        if (!(depth += (start[length] == '(') - (start[length] == ')')))
            break;
    return model_keep(owner, must(strndup(start, length)));
}

const char *model_comment_after(model *owner, CXCursor field)
{
    char *line =
        rest_of_line(clang_Cursor_getTranslationUnit(field), clang_getCursorLocation(field));
    const char *start = line;
    while ((start = strchr(start, '/')) && start[1] != '*' && start[1] != '/')
        start++;
    const char *comment = start ? model_keep(owner, must(strdup(start))) : NULL;
    free(line);
    return comment;
}

static member *add_member(reading *so_far, CXCursor cursor, long long bit_offset)
{
    so_far->members = grow_array(so_far->members, so_far->count, sizeof(member));
    member *added = &so_far->members[so_far->count++];
    const type *held = model_type(so_far->owner, clang_getCursorType(cursor));
    *added = (member){.name = held->spelling,
                      .where = model_locate(so_far->owner, cursor),
                      .type = held,
                      .bit_offset = (uint64_t)bit_offset,
                      .bit_width = 8 * held->size};
    if (bit_offset < 0)
        so_far->into->is_complete = false;
    return added;
}

static enum CXVisitorResult read_field(CXCursor cursor, CXClientData data)
{
    reading *so_far = data;
    member *field = add_member(so_far, cursor, clang_Cursor_getOffsetOfField(cursor));
    const type *held = field->type;
    field->name = model_keep_string(so_far->owner, clang_getCursorSpelling(cursor));
    if (strchr(field->name, '(')) /* "(anonymous union at ...)" */
        field->name = "";
    field->is_bit_field = clang_Cursor_isBitField(cursor);
    if (field->is_bit_field)
        field->bit_width = (uint64_t)clang_getFieldDeclBitWidth(cursor);
    field->counted_by = bound_in(so_far->owner, held->spelling, "__counted_by");
    field->sized_by = bound_in(so_far->owner, held->spelling, "__sized_by");
    if (held->element && (so_far->into->in_file || !so_far->into->in_system_header))
        field->comment = model_comment_after(so_far->owner, cursor);

    const bool is_off_boundary =
        !field->is_bit_field && held->alignment && field->bit_offset % (8 * held->alignment);
    const bool is_filler = field->is_bit_field && !*field->name;
    if (is_off_boundary || (!is_filler && held->alignment > so_far->into->alignment))
        so_far->into->is_packed = true;
    return CXVisit_Continue;
}

static void notice_classes(CXCursor definition, record *into);

static enum CXChildVisitResult notice_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    record *into = data;
    if (cursor.kind == CXCursor_CXXBaseSpecifier) {
        into->has_bases = true;
        into->has_vtable |= clang_isVirtualBase(cursor) != 0;
        /* A base that depends on a template's parameter may name that very template. */
        const CXType base = clang_getCanonicalType(clang_getCursorType(cursor));
        if (base.kind == CXType_Record)
            notice_classes(clang_getTypeDeclaration(base), into);
    } else if (cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Destructor) {
        into->has_vtable |= clang_CXXMethod_isVirtual(cursor) != 0;
    }
    return CXChildVisit_Continue;
}

/* libclang shows no children for an instance of a template, so the template speaks for it. */
static void notice_classes(CXCursor definition, record *into)
{
    const CXCursor pattern = clang_getSpecializedCursorTemplate(definition);
    const bool is_instance =
        !clang_Cursor_isNull(pattern) &&
        clang_equalLocations(clang_getCursorLocation(definition), clang_getCursorLocation(pattern));
    clang_visitChildren(is_instance ? pattern : definition, notice_child, into);
}

#if LIBCLANG_MAJOR >= 21
static enum CXVisitorResult read_base(CXCursor cursor, CXClientData data)
{
    reading *so_far = data;
    add_member(so_far, cursor, clang_getOffsetOfBase(so_far->definition, cursor));
    so_far->into->has_bases = true;
    return CXVisit_Continue;
}
#endif

static void read_members(model *owner, record *into, CXCursor definition)
{
    const CXType whole = clang_getCursorType(definition);
    reading fields = {owner, into, definition, NULL, 0}, bases = fields;
    clang_Type_visitFields(whole, read_field, &fields);
    notice_classes(definition, into);
#if LIBCLANG_MAJOR >= 21
    clang_visitCXXBaseClasses(whole, read_base, &bases);
#endif
    into->members = model_keep(owner, fields.members);
    into->bases = model_keep(owner, bases.members);
    into->member_count = into->is_complete ? fields.count : 0;
    into->base_count = into->is_complete ? bases.count : 0;
}

bool model_is_in_main_file(CXCursor cursor)
{
    CXTranslationUnit tree = clang_Cursor_getTranslationUnit(cursor);
    char *path = take_string(clang_getTranslationUnitSpelling(tree));
    CXFile file = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    const bool same = file && clang_File_isEqual(file, clang_getFile(tree, path));
    free(path);
    return same;
}

static void list_as(const model *owner, const record *added, const char *name)
{
    const record *known = model_listed(owner, owner->store->by_name, name);
    if (!known || (added->in_file && !known->in_file))
        json_object_set_new_nocheck(owner->store->by_name, name,
                                    json_integer((json_int_t)added->index));
}

/* The first of a name keeps it, unless a later one is the file's own. */
static void list_names(const model *owner, const record *added)
{
    if (!model_listed(owner, owner->store->by_spelling, added->spelling))
        json_object_set_new_nocheck(owner->store->by_spelling, added->spelling,
                                    json_integer((json_int_t)added->index));
    if (added->tag)
        list_as(owner, added, added->tag);
    for (size_t i = 0; i < added->typedef_count; i++)
        list_as(owner, added, added->typedef_names[i]);
}

/* libclang visits them all to give one offset, and each level of nesting may double them. */
#define MOST_NESTED_MEMBERS 50000
#define QUOTED(number) #number
#define TOO_MANY(most) "it has over " QUOTED(most) " members, with those of the structs in it"

typedef struct tally {
    model *owner;
    uint64_t count;
} tally;

static uint64_t nested_members(model *owner, CXType whole);

static enum CXVisitorResult count_member(CXCursor cursor, CXClientData data)
{
    tally *so_far = data;
    so_far->count += nested_members(so_far->owner, clang_getCursorType(cursor));
    return so_far->count > MOST_NESTED_MEMBERS ? CXVisit_Break : CXVisit_Continue;
}

/* An array counts as one of its elements. */
static uint64_t nested_members(model *owner, CXType whole)
{
    whole = clang_getCanonicalType(whole);
    if (clang_getArrayElementType(whole).kind != CXType_Invalid)
        return nested_members(owner, clang_getArrayElementType(whole));
    if (whole.kind != CXType_Record)
        return 1;
    declared *known = model_declare(owner, clang_getTypeDeclaration(whole));
    if (!known->nested_members) {
        tally all = {owner, known->nested_members = 1};
        clang_Type_visitFields(whole, count_member, &all);
#if LIBCLANG_MAJOR >= 21
        clang_visitCXXBaseClasses(whole, count_member, &all);
#endif
        known->nested_members = all.count;
    }
    return known->nested_members;
}

static const char *refusal_of(model *owner, CXCursor cursor)
{
    if (!clang_isCursorDefinition(cursor))
        return NULL;
    if (is_damaged(&owner->store->damage, cursor))
        return "it holds what does not parse there, such as a class of the C++ library, whose "
               "layout is up to each target";
    const bool is_huge = nested_members(owner, clang_getCursorType(cursor)) > MOST_NESTED_MEMBERS;
    return is_huge ? TOO_MANY(MOST_NESTED_MEMBERS) : NULL;
}

void model_fill_record(model *owner, record *empty)
{
    CXCursor cursor = ((declared *)((char *)empty - offsetof(declared, record)))->cursor;
    if (!clang_Cursor_isNull(clang_getCursorDefinition(cursor)))
        cursor = clang_getCursorDefinition(cursor);
    const CXType whole = clang_getCursorType(cursor);
    empty->tag = model_tag(owner, cursor);
    empty->name = empty->tag ? empty->tag : empty->typedef_name;
    empty->spelling = model_keep_string(owner, clang_getTypeSpelling(whole));
    empty->where = model_locate(owner, cursor);
    empty->is_union = cursor.kind == CXCursor_UnionDecl;
    empty->in_system_header = clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
    empty->refusal = refusal_of(owner, cursor);
    empty->is_complete = !empty->refusal && clang_Type_getSizeOf(whole) >= 0;
    empty->in_file = (empty->is_complete || empty->refusal) && model_is_in_main_file(cursor);
    if (!empty->is_complete)
        return;
    empty->size = (uint64_t)clang_Type_getSizeOf(whole);
    empty->alignment = (uint64_t)clang_Type_getAlignOf(whole);
    read_members(owner, empty, cursor);
    if (empty->is_complete)
        list_names(owner, empty);
}
