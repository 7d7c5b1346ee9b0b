#include "source/lint/origins.h"

#include "source/lint/classes.h"
#include "source/lint/evidence.h"
#include "source/lint/pointers.h"
#include "source/lint/syntax.h"

typedef struct record {
    sole_source first;
    int unexplained; /* mentions that are neither reads nor allocations */
    bool is_mixed;
} record;

typedef struct survey {
    subject *file;
    CXCursor initialised; /* the member that a constructor has just named */
} survey;

static record *record_of(subject *file, CXCursor declared)
{
    declared = clang_getCanonicalCursor(declared);
    record *found = table_get(&file->origins, declared, 0);
    if (!found)
        table_set(&file->origins, &file->memory, declared, 0,
                  found = ARENA_NEW(&file->memory, record));
    return found;
}

static bool is_lasting_pointer(CXCursor declared)
{
    return (declared.kind == CXCursor_FieldDecl || has_static_storage(declared)) &&
           plain_type(declared).kind == CXType_Pointer;
}

static void see_allocation(subject *file, CXCursor declared, sole_source given)
{
    record *known = record_of(file, declared);
    known->is_mixed |= !given.kind || (known->first.kind && known->first.kind != given.kind);
    if (!known->first.kind)
        known->first = given;
}

static void see_value(subject *file, CXCursor declared, CXCursor given)
{
    given = strip_casts(given);
    if (!is_lasting_pointer(declared) || is_unset(given))
        return;
    const api *known = api_of(given);
    memory kind = known && known->does == ACTION_ALLOCATE ? known->kind : MEMORY_UNKNOWN;
    if (is_plain_new(file, given))
        kind = MEMORY_NEW;
    see_allocation(file, declared, (sole_source){kind, given});
}

static void explain(subject *file, CXCursor declared)
{
    if (is_lasting_pointer(declared))
        record_of(file, declared)->unexplained--;
}

static enum CXChildVisitResult see_code(CXCursor code, CXCursor parent, CXClientData data)
{
    survey *state = data;
    subject *file = state->file;
    if (clang_isDeclaration(code.kind) && is_from_system(code))
        return CXChildVisit_Continue;
    if (parent.kind == CXCursor_Constructor) {
        if (clang_isExpression(code.kind))
            see_value(file, state->initialised, code);
        state->initialised = code.kind == CXCursor_MemberRef ? clang_getCursorReferenced(code)
                                                             : clang_getNullCursor();
    }
    const api *known = api_of(code);
    const CXCursor out = declaration_of(address_operand(api_argument(known, code, 'o')));
    if (code.kind == CXCursor_DeclRefExpr || code.kind == CXCursor_MemberRefExpr) {
        if (parent.kind != CXCursor_UnexposedExpr && is_lasting_pointer(declaration_of(code)))
            record_of(file, declaration_of(code))->unexplained++;
    } else if (code.kind == CXCursor_MemberRef &&
               parent.kind != CXCursor_Constructor) { /* offsetof */
        record_of(file, clang_getCursorReferenced(code))->is_mixed = true;
    } else if (code.kind == CXCursor_VarDecl || code.kind == CXCursor_FieldDecl) {
        see_value(file, code, operand_of(code));
    } else if (code.kind == CXCursor_InitListExpr && !clang_Cursor_isNull(child_at(code, 0))) {
        for (const part *each = facts_of(file, plain_type(code))->last_part; each;
             each = each->earlier)
            record_of(file, each->declared)->is_mixed = true;
    } else if (is_lasting_pointer(assigned_by(code))) {
        see_value(file, assigned_by(code), last_child(code));
        explain(file, assigned_by(code));
    } else if (is_lasting_pointer(out)) {
        see_allocation(file, out, (sole_source){known->kind, code});
        explain(file, out);
    }
    return CXChildVisit_Recurse;
}

/* Whether another file can hardly name it. */
static bool is_files_own(CXCursor declared)
{
    declared = clang_getCanonicalCursor(declared);
    if (declared.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclExternalStorage(declared))
        return false;
    return clang_getCursorLinkage(declared) == CXLinkage_Internal ||
           clang_Location_isFromMainFile(clang_getCursorLocation(declared));
}

sole_source only_origin(subject *file, CXCursor expression)
{
    const CXCursor declared = declaration_of(expression),
                   whole = clang_getTranslationUnitCursor(file->parsed->tree);
    if (!is_lasting_pointer(declared) || !is_files_own(declared) || file->parsed->error_count ||
        is_kind(clang_getCursorSemanticParent(declared), CXCursor_UnionDecl))
        return (sole_source){MEMORY_UNKNOWN, whole};
    if (!table_get(&file->origins, whole, 0)) {
        record_of(file, whole);
        survey state = {file, clang_getNullCursor()};
        visit_file(file, see_code, &state);
    }
    const record *known = record_of(file, declared);
    return known->is_mixed || known->unexplained ? (sole_source){MEMORY_UNKNOWN, whole}
                                                 : known->first;
}
