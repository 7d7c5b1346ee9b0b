#include "source/lint/kernel_texts.h"

#include "common/command.h"
#include "source/lint/syntax.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct search {
    const char *host_path;
    kernel_texts found;
} search;

/* libclang spells any literal, raw or in pieces, as one plain literal with these escapes. */
static void write_literal(FILE *to, CXCursor literal)
{
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    char *spelling = name_of(literal);
    const char *quote = strchr(spelling, '"');
    for (const char *next = quote ? quote + 1 : "\""; *next && *next != '"'; next++) {
        if (*next != '\\') {
            fputc(*next, to);
        } else if (strspn(++next, "01234567") >= 3) {
            fputc((next[0] - '0') * 64 + (next[1] - '0') * 8 + (next[2] - '0'), to);
            next += 2;
        } else {
            const char *letter = strchr(letters, *next);
            fputc(letter ? controls[letter - letters] : *next, to);
        }
    }
    free(spelling);
}

static enum CXChildVisitResult write_piece(CXCursor cursor, CXCursor parent, CXClientData to)
{
    (void)parent;
    if (is_kind(strip_implicit(cursor), CXCursor_StringLiteral))
        write_literal(to, strip_implicit(cursor));
    return CXChildVisit_Continue;
}

/* A literal, or a list of them such as clCreateProgramWithSource joins. */
static char *text_in(CXCursor cursor)
{
    char *text = NULL;
    size_t size = 0;
    FILE *to = must(open_memstream(&text, &size));
    if (is_kind(cursor, CXCursor_StringLiteral))
        write_literal(to, cursor);
    else
        clang_visitChildren(cursor, write_piece, to);
    fclose(to);
    return must(text);
}

static void add(kernel_texts *found, kernel_text added)
{
    found->items = grow_array(found->items, found->count, sizeof added);
    found->items[found->count++] = added;
}

/* Takes the path. Returns whether there is such a file. */
static bool add_file(kernel_texts *found, char *path)
{
    const bool exists = access(path, R_OK) == 0;
    bool is_new = exists;
    for (size_t i = 0; i < found->count; i++)
        is_new &= strcmp(found->items[i].path, path) != 0;
    if (is_new)
        add(found, (kernel_text){path, NULL, clang_getNullCursor()});
    else
        free(path);
    return exists;
}

/* The name is relative to wherever the program runs, so it is sought near the source. */
static void add_named_file(search *state, const char *name)
{
    const char *host = state->host_path;
    const int folder = (int)(basename(host) - host);
    if (!add_file(&state->found, format_text("%.*s%s", folder, host, name)))
        add_file(&state->found, format_text("%.*s%s", folder, host, basename(name)));
}

static bool may_share_records(const char *text)
{
    return strstr(text, "kernel") && strchr(text, '{') &&
           (strstr(text, "struct") || strstr(text, "union") || strstr(text, "#include"));
}

static enum CXChildVisitResult see_strings(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    search *state = data;
    if (clang_isDeclaration(cursor.kind) && is_from_system(cursor))
        return CXChildVisit_Continue;
    if (!is_kind(cursor, CXCursor_StringLiteral) && !is_kind(cursor, CXCursor_InitListExpr))
        return CXChildVisit_Recurse;
    char *text = text_in(cursor);
    const char *ending = strrchr(text, '.');
    state->found.has_build_macros |= strncmp(text, "-D", 2) == 0 || strstr(text, " -D");
    if (ending && strcmp(ending, ".cl") == 0)
        add_named_file(state, text);
    if (may_share_records(text))
        add(&state->found, (kernel_text){format_text("%s.text", state->host_path), text, cursor});
    else
        free(text);
    return CXChildVisit_Recurse;
}

kernel_texts kernel_texts_of(const subject *file)
{
    const char *host = file->from->path, *ending = strrchr(basename(host), '.');
    search state = {.host_path = host};
    if (ending)
        add_file(&state.found, format_text("%.*s.cl", (int)(ending - host), host));
    clang_visitChildren(clang_getTranslationUnitCursor(file->parsed->tree), see_strings, &state);
    return state.found;
}

void kernel_texts_free(kernel_texts found)
{
    for (size_t i = 0; i < found.count; i++) {
        free(found.items[i].path);
        free(found.items[i].text);
    }
    free(found.items);
}

static char *read_text(const char *path)
{
    char *text = NULL;
    size_t room = 0;
    FILE *from = fopen(path, "r");
    const bool is_read = from && getdelim(&text, &room, '\0', from) > 0;
    if (from)
        fclose(from);
    if (is_read)
        return text;
    free(text);
    return must(strdup(""));
}

bool kernel_reads_member(subject *file, CXCursor member)
{
    static bool answers[] = {false, true};
    const bool *known = table_get(&file->evidence, member, (uintptr_t)answers);
    if (known)
        return *known;
    char *name = name_of(member), *pattern = format_text("*[.>]%s[!a-zA-Z0-9_]*", name);
    const kernel_texts found = kernel_texts_of(file);
    bool is_read = false;
    for (const kernel_text *each = found.items; each && each < found.items + found.count; each++) {
        char *text = each->text ? must(strdup(each->text)) : read_text(each->path);
        is_read |= matches_pattern(text, pattern);
        free(text);
    }
    table_set(&file->evidence, &file->memory, member, (uintptr_t)answers, &answers[is_read]);
    kernel_texts_free(found);
    free(pattern);
    free(name);
    return is_read;
}
