/* Finds the records of a unit. Each is filled in from a list, so a long chain needs no stack. */
#include "source/model_store.h"

#include "common/command.h"
#include "source/flags/clang_line.h"

#include <stdlib.h>
#include <string.h>

static void read_typedef(model *owner, CXCursor cursor)
{
    const CXType named = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(cursor));
    if (named.kind != CXType_Record && named.kind != CXType_Enum)
        return;
    declared *target = model_declare(owner, clang_getTypeDeclaration(named));
    const char *name = model_keep_string(owner, clang_getCursorSpelling(cursor));
    if (named.kind == CXType_Enum) {
        if (!target->enumeration.typedef_name)
            target->enumeration.typedef_name = name;
        return;
    }
    record *into = &target->record;
    into->typedef_names =
        grow_array((void *)into->typedef_names, into->typedef_count, sizeof(const char *));
    into->typedef_names[into->typedef_count++] = name;
    into->typedef_name = into->typedef_names[0];
}

static bool is_in_function(CXCursor cursor)
{
    while (clang_isDeclaration(cursor.kind) &&
           clang_getCursorType(cursor).kind != CXType_FunctionProto &&
           cursor.kind != CXCursor_FunctionDecl)
        cursor = clang_getCursorLexicalParent(cursor);
    return clang_isDeclaration(cursor.kind);
}

static void list_enum(model *owner, CXCursor cursor)
{
    if (!clang_isCursorDefinition(cursor) || clang_EnumDecl_isScoped(cursor) ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) || is_in_function(cursor))
        return;
    declared *known = model_declare(owner, cursor);
    if (known->is_listed) /* a typedef or a member shows it again */
        return;
    known->is_listed = true;
    const type *found = model_type(owner, clang_getCursorType(cursor));
    owner->enums = grow_array((void *)owner->enums, owner->enum_count, sizeof(const type *));
    owner->enums[owner->enum_count++] = found;
}

static enum CXChildVisitResult find_records(CXCursor cursor, CXCursor parent, CXClientData owner)
{
    (void)parent;
    switch (cursor.kind) {
    case CXCursor_StructDecl:
    case CXCursor_UnionDecl:
    case CXCursor_ClassDecl:
        if (clang_isCursorDefinition(cursor))
            model_declare(owner, cursor);
        return CXChildVisit_Recurse;
    case CXCursor_EnumDecl:
        list_enum(owner, cursor);
        return CXChildVisit_Continue;
    case CXCursor_TypedefDecl:
    case CXCursor_TypeAliasDecl:
        read_typedef(owner, cursor);
        return CXChildVisit_Continue;
    case CXCursor_ClassTemplate: /* only an instance has a layout */
    case CXCursor_ClassTemplatePartialSpecialization:
    case CXCursor_FunctionTemplate:
    case CXCursor_TypeAliasTemplateDecl:
        return CXChildVisit_Continue;
    case CXCursor_Namespace: /* the C++ library is large; what the user holds of it is still met */
        return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))
                   ? CXChildVisit_Continue
                   : CXChildVisit_Recurse;
    default:
        return CXChildVisit_Recurse;
    }
}

typedef struct work_list {
    record **records;
    size_t count;
} work_list;

static void reach(work_list *work, record *found)
{
    if (!found->is_reached)
        work->records[work->count++] = found;
    found->is_reached = true;
}

static void reach_members(model *owner, work_list *work, const member *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const type *innermost = members[i].type;
        while (innermost->element)
            innermost = innermost->element;
        if (innermost->record)
            reach(work, owner->records[innermost->record->index]);
    }
}

static void mark_reached(model *owner)
{
    work_list work = {must(calloc(owner->count + 1, sizeof(record *))), 0};
    for (size_t i = 0; i < owner->count; i++)
        if (owner->records[i]->in_file)
            reach(&work, owner->records[i]);
    while (work.count) {
        const record *next = work.records[--work.count];
        reach_members(owner, &work, next->members, next->member_count);
        reach_members(owner, &work, next->bases, next->base_count);
    }
    free(work.records);
}

/* libclang does not tell the byte order, so it goes by the name of the architecture. */
static bool is_big_endian(const char *triple)
{
    static const char *const big[] = {"aarch64_be", "armeb",      "thumbeb", "mips-",  "mips64-",
                                      "powerpc-",   "powerpc64-", "ppc-",    "ppc64-", "s390x",
                                      "sparc-",     "sparcv9",    "sparc64", "m68k"};
    for (size_t i = 0; i < sizeof big / sizeof *big; i++)
        if (strncmp(triple, big[i], strlen(big[i])) == 0)
            return true;
    return false;
}

model *model_build(const unit *parsed)
{
    model *made = must(calloc(1, sizeof *made));
    made->store = must(calloc(1, sizeof *made->store));
    made->store->by_spelling = must(json_object());
    made->store->by_name = must(json_object());
    made->store->damage = damage_of(parsed);
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(parsed->tree);
    made->pointer_size = (uint64_t)clang_TargetInfo_getPointerWidth(target) / 8;
    made->triple = model_keep_string(made, clang_TargetInfo_getTriple(target));
    made->is_big_endian = is_big_endian(made->triple);
    clang_TargetInfo_dispose(target);

    clang_visitChildren(clang_getTranslationUnitCursor(parsed->tree), find_records, made);
    for (size_t i = 0; i < made->count; i++) /* filling one in may list more */
        model_fill_record(made, made->records[i]);
    mark_reached(made);
    return made;
}

model *model_read(const source *from, json_t *errors)
{
    json_t *found = must(json_array());
    unit *parsed = unit_parse_partly(from, found);
    const bool is_lenient = source_language(from) == LANGUAGE_CXX && needs_stand_ins(from);
    const bool will_do = parsed && (!parsed->error_count || (is_lenient && !parsed->lacks_text));
    model *made = will_do ? model_build(parsed) : NULL;
    if (!made)
        json_array_extend(errors, found);
    json_decref(found);
    unit_free(parsed);
    return made;
}
