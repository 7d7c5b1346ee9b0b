#include "source/parse_errors.h"

#include "common/command.h"
#include "source/stand_ins.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ERRORS = 5 };

static bool holds(const unit *parsed, const source *from, const char *bytes, size_t count)
{
    size_t size = 0;
    CXFile file = clang_getFile(parsed->tree, from->path);
    const char *text = file ? clang_getFileContents(parsed->tree, file, &size) : NULL;
    return text && memmem(text, size, bytes, count);
}

static bool looks_like_cxx(const unit *parsed, const source *from)
{
    static const char *const signs[] = {
        "::",      "namespace ", "template <",     "template<",
        "public:", "\nclass ",   "#include <cstd", "#include <vector>"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (holds(parsed, from, signs[i], strlen(signs[i])))
            return true;
    return false;
}

static const char *likely_cause(const char *message, const unit *parsed, const source *from)
{
    const language parsed_as = source_language(from);
    if (strstr(message, "byte order mark") || holds(parsed, from, "", 1))
        return "the file is in UTF-16, or is not text: save it as UTF-8";
    if (strstr(message, UNKNOWN_ON_TARGET))
        return "its layout is up to that target's C library, which is not here: use a type of "
               "fixed width, or hide it from that target with #if";
    if (strstr(message, "CUDA installation") || strstr(message, "cuda.h' file not found"))
        return "set CUDA_PATH to the CUDA toolkit's folder";
    if (parsed_as == LANGUAGE_C && looks_like_cxx(parsed, from))
        return "it was read as C: if it is C++, end the command with '-- -x c++'";
    if (strstr(message, "file not found"))
        return "name the header's folder at the end of the command: '-- -I FOLDER'";
    if (strstr(message, "unknown type name") || strstr(message, "undeclared identifier"))
        return "if the file relies on another header or on a macro, end the command with "
               "'-- -include HEADER' or '-- -D NAME=VALUE'";
    return NULL;
}

/* An error in a system header is of no use without the line of the user's that led to it. */
static void note_includes(json_t *finding, CXDiagnostic diagnostic)
{
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        char *message = take_string(clang_getDiagnosticSpelling(note));
        const location where = locate(clang_getDiagnosticLocation(note));
        if (where.file && strstr(message, "included from"))
            finding_note(finding, where, "included from here");
        free((void *)where.file);
        free(message);
        clang_disposeDiagnostic(note);
    }
}

static json_t *explain(CXDiagnostic diagnostic, const unit *parsed, const source *from, bool first)
{
    char *message = take_string(clang_getDiagnosticSpelling(diagnostic));
    const location where = locate(clang_getDiagnosticLocation(diagnostic));
    const location shown = where.file ? where : (location){.file = from->path};
    json_t *finding = finding_new(SEVERITY_ERROR, PARSE_ERROR, shown, "%s", message);
    if (first) {
        note_includes(finding, diagnostic);
        if (from->target)
            finding_note(finding, NOWHERE, "while reading it for %s", from->target);
        const char *cause = likely_cause(message, parsed, from);
        if (cause)
            finding_note(finding, NOWHERE, "%s", cause);
    }
    free((void *)where.file);
    free(message);
    return finding;
}

/* The errors that follow from it would hide it. */
static bool lacks_toolkit(const json_t *finding)
{
    return finding && strstr(json_text_of(finding, "message"), "cannot find CUDA installation");
}

bool collect_parse_errors(const unit *parsed, const source *from, json_t *errors)
{
    unsigned found = 0;
    const size_t first = json_array_size(errors);
    const unsigned count = clang_getNumDiagnostics(parsed->tree);
    for (unsigned i = 0; i < count && found < MOST_ERRORS; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parsed->tree, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            json_array_append_new(errors, explain(diagnostic, parsed, from, found++ == 0));
        clang_disposeDiagnostic(diagnostic);
        if (lacks_toolkit(json_array_get(errors, first)))
            break;
    }
    return found > 0;
}
