#include "source/spaced_launches.h"

#include "common/command.h"
#include "source/parser.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

typedef struct mending {
    CXTranslationUnit tree;
    mended_files files;
} mending;

/* If the two signs at `pair` have a third after blanks, it moves up to them. */
static bool join(char *pair)
{
    char *third = pair + 2 + strspn(pair + 2, BLANKS);
    if (*third != *pair || third == pair + 2)
        return false;
    memmove(pair + 3, pair + 2, (size_t)(third - pair - 2));
    pair[2] = *pair;
    return true;
}

/* `operator<< <T>` names a template. */
static bool follows_operator(const char *text, const char *at)
{
    const size_t length = strlen("operator");
    while (at > text && strchr(BLANKS, at[-1]))
        at--;
    return (size_t)(at - text) >= length && strncmp(at - length, "operator", length) == 0;
}

/* The end of a launch is the first ">>" that has a '>' and then the arguments after it. */
static char *end_of_launch(char *at)
{
    for (; *at && *at != ';'; at++) {
        const char *third = at[0] == '>' && at[1] == '>' ? at + 2 + strspn(at + 2, BLANKS) : "";
        if (*third == '>' && third[1 + strspn(third + 1, BLANKS "\\")] == '(')
            break;
    }
    return at;
}

static bool mend(char *text)
{
    bool changed = false;
    for (char *at = text; (at = strstr(at, "<<"));) {
        const bool opens = at[2 + strspn(at + 2, BLANKS)] == '<' && !follows_operator(text, at);
        char *end = opens ? end_of_launch(at) : at + 2;
        if (opens && *end == '>') {
            changed |= join(at);
            changed |= join(end);
        }
        at = end;
    }
    return changed;
}

static void mend_file(CXFile file, CXSourceLocation *includers, unsigned depth, CXClientData data)
{
    (void)includers, (void)depth;
    mending *work = data;
    size_t size = 0;
    const char *original = clang_getFileContents(work->tree, file, &size);
    if (!original ||
        clang_Location_isInSystemHeader(clang_getLocationForOffset(work->tree, file, 0)))
        return;
    char *text = must(strndup(original, size));
    if (!mend(text)) {
        free(text);
        return;
    }
    mended_files *files = &work->files;
    files->items = grow_array(files->items, files->count, sizeof *files->items);
    files->items[files->count++] =
        (struct CXUnsavedFile){take_string(clang_getFileName(file)), text, strlen(text)};
}

mended_files mend_spaced_launches(CXTranslationUnit tree)
{
    mending work = {.tree = tree};
    clang_getInclusions(tree, mend_file, &work);
    return work.files;
}

void mended_files_free(mended_files files)
{
    for (size_t i = 0; i < files.count; i++) {
        free((void *)files.items[i].Filename);
        free((void *)files.items[i].Contents);
    }
    free(files.items);
}
