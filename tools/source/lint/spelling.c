/* The part of syntax.h that has to do with names and text. */
#include "source/lint/syntax.h"

#include "common/command.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void cut_ending(char *name, const char *ending)
{
    const size_t length = strlen(name), cut = strlen(ending);
    if (length > cut && strcmp(name + length - cut, ending) == 0)
        name[length - cut] = '\0';
}

static enum CXChildVisitResult find_overloads(CXCursor child, CXCursor parent, CXClientData found)
{
    (void)parent;
    if (!is_kind(child, CXCursor_OverloadedDeclRef))
        return CXChildVisit_Continue;
    *(CXCursor *)found = child;
    return CXChildVisit_Break;
}

char *callee_name(CXCursor call)
{
    if (!is_kind(call, CXCursor_CallExpr))
        return must(strdup(""));
    /* In a template, a call may name a set of overloads and no one function. */
    CXCursor named = call;
    const CXCursor callee = strip_implicit(child_at(call, 0));
    if (is_kind(callee, CXCursor_DeclRefExpr))
        clang_visitChildren(callee, find_overloads, &named);
    char *name = name_of(named);
    cut_ending(name, "_ptsz");
    cut_ending(name, "_ptds");
    cut_ending(name, "_v2");
    return name;
}

bool is_call_to(CXCursor call, const char *name)
{
    char *callee = callee_name(call);
    const bool same = strcmp(callee, name) == 0;
    free(callee);
    return same;
}

bool matches_pattern(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static bool matches(CXString text, const char *pattern)
{
    const char *letters = clang_getCString(text);
    const bool found = letters && matches_pattern(letters, pattern);
    clang_disposeString(text);
    return found;
}

bool is_spelled(CXCursor cursor, const char *pattern)
{
    return matches(clang_getCursorSpelling(cursor), pattern);
}

bool is_type_named(CXType type, const char *pattern)
{
    return matches(clang_getTypeSpelling(type), pattern);
}

bool is_in_namespace(CXCursor declaration, const char *pattern)
{
    CXCursor outermost = clang_getNullCursor();
    for (CXCursor scope = declaration; clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (scope.kind == CXCursor_Namespace)
            outermost = scope;
    return is_spelled(outermost, pattern);
}

char *name_of(CXCursor cursor)
{
    return take_string(clang_getCursorSpelling(cursor));
}

char *type_name(CXType type)
{
    return take_string(clang_getTypeSpelling(type));
}

char *text_of(CXCursor expression)
{
    const CXSourceRange extent = clang_getCursorExtent(expression);
    CXFile file = NULL, last_file = NULL;
    unsigned start = 0, end = 0, line = 0, last_line = 0;
    clang_getFileLocation(clang_getRangeStart(extent), &file, &line, NULL, &start);
    clang_getFileLocation(clang_getRangeEnd(extent), &last_file, &last_line, NULL, &end);
    if (!file || !clang_File_isEqual(file, last_file) || line != last_line || end <= start)
        return name_of(expression);
    const char *text =
        clang_getFileContents(clang_Cursor_getTranslationUnit(expression), file, NULL);
    return text ? must(strndup(text + start, end - start)) : name_of(expression);
}
