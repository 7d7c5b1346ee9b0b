#include "source/damage.h"

#include "common/command.h"

#include <stdlib.h>
#include <string.h>

typedef struct place {
    CXFile file;
    unsigned line, offset;
} place;

typedef struct extent {
    place start, end;
} extent;

static place place_of(CXSourceLocation where)
{
    place found = {0};
    clang_getExpansionLocation(where, &found.file, &found.line, NULL, &found.offset);
    return found;
}

static extent extent_of(CXCursor cursor)
{
    const CXSourceRange range = clang_getCursorExtent(cursor);
    return (extent){place_of(clang_getRangeStart(range)), place_of(clang_getRangeEnd(range))};
}

static size_t errors_in(const unit *parsed, CXCursor cursor)
{
    const extent whole = extent_of(cursor);
    size_t count = 0;
    for (size_t i = 0; i < parsed->error_count; i++) {
        const place error = place_of(parsed->errors[i]);
        count += clang_File_isEqual(error.file, whole.start.file) &&
                 error.offset >= whole.start.offset && error.offset <= whole.end.offset;
    }
    return count;
}

static bool is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
           cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Constructor ||
           cursor.kind == CXCursor_Destructor || cursor.kind == CXCursor_ConversionFunction;
}

typedef struct inquiry {
    damage *known;
    bool is_of_function;
    size_t harmless_errors; /* in a class's functions */
    bool found;
} inquiry;

static bool is_pointer_member(CXCursor cursor)
{
    return cursor.kind == CXCursor_FieldDecl &&
           clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_Pointer;
}

static enum CXChildVisitResult look_for_damage(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    inquiry *asked = data;
    if (!asked->is_of_function && is_function(cursor) && !clang_CXXMethod_isVirtual(cursor)) {
        asked->harmless_errors += errors_in(asked->known->parsed, cursor);
        return CXChildVisit_Continue;
    }
    const CXCursor named = clang_getCursorReferenced(cursor);
    const bool relies_on_it = !clang_isDeclaration(cursor.kind) &&
                              clang_isDeclaration(named.kind) && named.kind != CXCursor_Namespace &&
                              !is_function(named);
    asked->found =
        clang_isInvalidDeclaration(named) || (relies_on_it && is_damaged(asked->known, named));
    if (asked->found)
        return CXChildVisit_Break;
    return is_pointer_member(cursor) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

damage damage_of(const unit *parsed)
{
    return (damage){parsed, must(json_object())};
}

void damage_free(damage *known)
{
    json_decref(known->verdicts);
}

bool is_damaged(damage *known, CXCursor declaration)
{
    if (!known->parsed->error_count)
        return false;
    char key[32];
    snprintf(key, sizeof key, "%p", declaration.data[0]); /* clang's own node */
    const json_t *verdict = json_object_get(known->verdicts, key);
    if (verdict)
        return json_is_true(verdict);
    json_object_set_new(known->verdicts, key, json_false()); /* it may name itself */
    inquiry asked = {known, is_function(declaration), 0, clang_isInvalidDeclaration(declaration)};
    if (!asked.found && !clang_Location_isInSystemHeader(clang_getCursorLocation(declaration))) {
        clang_visitChildren(declaration, look_for_damage, &asked);
        asked.found |= errors_in(known->parsed, declaration) > asked.harmless_errors;
    }
    json_object_set_new(known->verdicts, key, json_boolean(asked.found));
    return asked.found;
}

typedef struct sifting {
    damage known;
    json_t *findings;
} sifting;

static bool is_within(const unit *parsed, const json_t *finding, extent whole)
{
    const char *path = json_text_of(finding, "file");
    const json_int_t line = json_integer_value(json_object_get(finding, "line"));
    return path && line >= whole.start.line && line <= whole.end.line &&
           clang_File_isEqual(clang_getFile(parsed->tree, path), whole.start.file);
}

static enum CXChildVisitResult sift(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    sifting *work = data;
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (!is_function(cursor))
        return CXChildVisit_Recurse;
    const extent whole = extent_of(cursor);
    for (size_t i = json_array_size(work->findings); i--;)
        if (is_within(work->known.parsed, json_array_get(work->findings, i), whole) &&
            is_damaged(&work->known, cursor))
            json_array_remove(work->findings, i);
    return CXChildVisit_Continue;
}

void drop_findings_in_damaged_functions(const unit *parsed, json_t *findings)
{
    if (!parsed->error_count)
        return;
    sifting work = {damage_of(parsed), findings};
    clang_visitChildren(clang_getTranslationUnitCursor(parsed->tree), sift, &work);
    damage_free(&work.known);
}
