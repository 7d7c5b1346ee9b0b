#include "source/lint/evidence.h"

typedef struct search {
    subject *file;
    clue *kind;
} search;

static void keep(const search *for_clues, CXCursor declaration, CXCursor first)
{
    subject *file = for_clues->file;
    CXCursor *kept = ARENA_NEW(&file->memory, CXCursor);
    *kept = first;
    table_set(&file->evidence, &file->memory, declaration, (uintptr_t)for_clues->kind, kept);
}

static const CXCursor *kept_for(const search *for_clues, CXCursor declaration)
{
    return table_get(&for_clues->file->evidence, declaration, (uintptr_t)for_clues->kind);
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const search *for_clues = data;
    if (clang_isDeclaration(cursor.kind) &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    const CXCursor declaration = for_clues->kind(cursor);
    if (clang_isDeclaration(declaration.kind) && !kept_for(for_clues, declaration))
        keep(for_clues, declaration, cursor);
    return CXChildVisit_Recurse;
}

void visit_file(subject *file, CXCursorVisitor visitor, CXClientData data)
{
    clang_visitChildren(clang_getTranslationUnitCursor(file->parsed->tree), visitor, data);
    for (const function *each = file->functions; each; each = each->next)
        if (each->is_instance)
            clang_visitChildren(each->definition, visitor, data);
}

CXCursor first_clue(subject *file, clue *kind, CXCursor declaration)
{
    if (!clang_isDeclaration(declaration.kind))
        return clang_getNullCursor();
    search for_clues = {file, kind};
    const CXCursor whole = clang_getTranslationUnitCursor(file->parsed->tree);
    if (!kept_for(&for_clues, whole)) {
        keep(&for_clues, whole, whole);
        visit_file(file, collect, &for_clues);
    }
    const CXCursor *found = kept_for(&for_clues, declaration);
    return found ? *found : clang_getNullCursor();
}

bool has_clue(subject *file, clue *kind, CXCursor declaration)
{
    return !clang_Cursor_isNull(first_clue(file, kind, declaration));
}

bool file_mentions(subject *file, const char *word)
{
    static bool answers[] = {false, true};
    const CXCursor whole = clang_getTranslationUnitCursor(file->parsed->tree);
    bool *answer = table_get(&file->evidence, whole, (uintptr_t)word);
    if (!answer) {
        answer = &answers[unit_mentions(file->parsed, word)];
        table_set(&file->evidence, &file->memory, whole, (uintptr_t)word, answer);
    }
    return *answer;
}

bool has_offload_pragmas(subject *file)
{
    return file_mentions(file, "pragma acc") || file_mentions(file, "omp target");
}
