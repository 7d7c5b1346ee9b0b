#include "source/spaced_launches.h"

#include "common/command.h"
#include "source/parser.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

typedef struct mending {
    CXTranslationUnit tree;
    words *line;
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

bool join_spaced_launches(char *text)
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

/* libclang's indexer cannot be given a text itself: see parser.c. */
static void replace_file(mending *work, CXFile file, const char *text)
{
    const int descriptor = memfd_create("mended", 0);
    if (descriptor < 0 || dprintf(descriptor, "%s", text) < 0)
        give_up("cannot keep a file in memory: %s", strerror(errno));
    mended_files *files = &work->files;
    files->descriptors = grow_array(files->descriptors, files->count, sizeof descriptor);
    files->descriptors[files->count++] = descriptor;
    char *name = take_string(clang_getFileName(file));
    words_add_all(work->line, "-Xclang -remap-file -Xclang");
    words_take(work->line, format_text("%s;/proc/self/fd/%d", name, descriptor));
    free(name);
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
    if (join_spaced_launches(text))
        replace_file(work, file, text);
    free(text);
}

mended_files mend_spaced_launches(CXTranslationUnit tree, words *line)
{
    mending work = {.tree = tree, .line = line};
    clang_getInclusions(tree, mend_file, &work);
    return work.files;
}

void mended_files_free(mended_files files)
{
    for (size_t i = 0; i < files.count; i++)
        close(files.descriptors[i]);
    free(files.descriptors);
}
