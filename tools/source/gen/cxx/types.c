/* Sorts the type of a member as ferry.hpp will. */
#include "source/gen/cxx/classes.h"
#include "source/gen/text.h"
#include "source/model_store.h"

#include <stdlib.h>
#include <string.h>

const type *concrete_type(cxx_classes *all, CXType written)
{
    if (written.kind == CXType_Invalid || clang_Type_getSizeOf(written) < 0)
        return NULL;
    size_t filled = all->layouts->count;
    const type *made = model_type(all->layouts, written);
    for (; filled < all->layouts->count; filled++)
        model_fill_record(all->layouts, all->layouts->records[filled]);
    return made;
}

static bool holds_pointers(const type *t)
{
    if (t->kind == TYPE_ARRAY)
        return holds_pointers(t->element);
    if (t->record)
        return t->record->has_vtable || has_pointer_members(t->record);
    return t->kind == TYPE_POINTER || (t->kind == TYPE_OTHER && strstr(t->canonical, "::*)"));
}

bool has_pointer_members(const record *r)
{
    bool has = !r->is_complete || (r->has_bases && !r->base_count);
    for (size_t i = 0; !has && i < r->member_count; i++)
        has = holds_pointers(r->members[i].type);
    for (size_t i = 0; !has && i < r->base_count; i++)
        has = has_pointer_members(r->bases[i].type->record);
    return has;
}

bool has_no_room_for_pointer(const cxx_classes *all, const type *t)
{
    const uint64_t word = all->layouts->pointer_size;
    return t->size < word || (t->alignment > 1 && t->alignment < word);
}

/* Such as "vector", or "" outside namespace std. */
static const char *standard_name(CXCursor declaration)
{
    CXCursor space = clang_getCursorSemanticParent(declaration);
    while (clang_Cursor_isInlineNamespace(space))
        space = clang_getCursorSemanticParent(space);
    const bool is_standard = strcmp(spelling_of(space), "std") == 0;
    return is_standard ? spelling_of(declaration) : "";
}

static bool read_container(cxx_classes *all, cxx_type *into, CXType canonical, const char *name)
{
    if (!matches(name, "^(vector|array|basic_string|pair|optional|span|(unique|shared)_ptr)$", NULL,
                 0))
        return false;
    const CXType first = clang_Type_getTemplateArgumentAsType(canonical, 0);
    const bool is_vector = strcmp(name, "vector") == 0;
    if (first.kind == CXType_Invalid || (is_vector && first.kind == CXType_Bool))
        return false;
    if (first.kind == CXType_IncompleteArray) {
        into->shape = SHAPE_POINTER;
        into->is_owner = true;
        into->plain.kind = TYPE_POINTER;
        into->plain.element = &cxx_type_of(all, clang_getArrayElementType(first))->plain;
        return true;
    }
    into->shape = is_vector               ? SHAPE_VECTOR
                  : strcmp(name, "array") ? SHAPE_CONTAINER
                                          : SHAPE_STD_ARRAY;
    into->parts[0] = cxx_type_of(all, first);
    if (strcmp(name, "pair") == 0)
        into->parts[1] = cxx_type_of(all, clang_Type_getTemplateArgumentAsType(canonical, 1));
    return true;
}

static void read_foreign(cxx_classes *all, cxx_type *into, const type *concrete)
{
    into->shape = SHAPE_FOREIGN;
    if (!concrete || !concrete->record)
        return;
    into->plain = *concrete;
    if (into->holds_pointers)
        return;
    into->shape = SHAPE_SCALAR;
    if (!has_no_room_for_pointer(all, concrete))
        json_object_set_new_nocheck(all->plain_data, concrete->record->spelling, json_null());
}

static void read_class(cxx_classes *all, cxx_type *into, CXType canonical, const type *concrete)
{
    const CXCursor declaration = clang_getTypeDeclaration(canonical);
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(declaration))) {
        if (!read_container(all, into, canonical, standard_name(declaration)))
            read_foreign(all, into, concrete);
        return;
    }
    into->shape = SHAPE_CLASS;
    into->of = class_of(all, declaration);
    into->plain.kind = TYPE_RECORD;
    into->plain.record = &into->of->record;
    into->plain.size = into->of->record.is_complete;
    for (int i = 0; i < clang_Type_getNumTemplateArguments(canonical); i++) {
        const CXType argument = clang_Type_getTemplateArgumentAsType(canonical, (unsigned)i);
        if (argument.kind != CXType_Invalid)
            cxx_type_of(all, argument); /* its classes need descriptions too */
    }
}

static bool names_class(CXType canonical)
{
    const enum CXCursorKind kind = clang_getTypeDeclaration(canonical).kind;
    return kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl ||
           kind == CXCursor_UnionDecl || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_ClassTemplatePartialSpecialization;
}

static void read_scalar(cxx_type *into, CXType canonical, const type *concrete)
{
    if (canonical.kind == CXType_FunctionProto)
        into->plain.kind = TYPE_FUNCTION;
    else if (canonical.kind == CXType_Void)
        into->plain.kind = TYPE_VOID;
    else if (concrete)
        into->plain = *concrete;
    else
        into->plain.kind = TYPE_PARAMETER;
    if (concrete && into->holds_pointers) /* to a member function */
        into->shape = SHAPE_FOREIGN;
}

const cxx_type *cxx_type_of(cxx_classes *all, CXType written)
{
    const CXType canonical = clang_getCanonicalType(written);
    const type *concrete = concrete_type(all, canonical);
    cxx_type *made = keep(calloc(1, sizeof *made));
    made->plain = (type){.kind = TYPE_OTHER,
                         .spelling = kept(clang_getTypeSpelling(written)),
                         .canonical = kept(clang_getTypeSpelling(canonical)),
                         .size = 1};
    made->holds_pointers = !concrete || holds_pointers(concrete);
    const CXType element = clang_getArrayElementType(canonical);
    if (canonical.kind == CXType_Pointer) {
        made->shape = SHAPE_POINTER;
        made->plain.kind = TYPE_POINTER;
        made->plain.element = &cxx_type_of(all, clang_getPointeeType(canonical))->plain;
    } else if (element.kind != CXType_Invalid) {
        made->shape = SHAPE_ARRAY;
        made->plain.kind = TYPE_ARRAY;
        made->parts[0] = cxx_type_of(all, element);
        made->plain.element = &made->parts[0]->plain;
        made->plain.is_flexible = canonical.kind == CXType_IncompleteArray;
        made->holds_pointers = made->parts[0]->holds_pointers || made->plain.is_flexible;
    } else if (names_class(canonical)) {
        read_class(all, made, canonical, concrete);
    } else {
        read_scalar(made, canonical, concrete);
    }
    return made;
}
