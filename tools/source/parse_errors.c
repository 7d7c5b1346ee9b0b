#include "source/parse_errors.h"

#include "common/command.h"
#include "source/flags/clang_line.h"
#include "source/stand_ins.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ERRORS = 5 };

static bool holds_nul(const unit *parsed, const source *from)
{
    size_t size = 0;
    CXFile file = clang_getFile(parsed->tree, from->path);
    const char *text = file ? clang_getFileContents(parsed->tree, file, &size) : NULL;
    return text && memchr(text, '\0', size);
}

static const char *likely_cause(const char *message, const unit *parsed, const source *from)
{
    if (strstr(message, "byte order mark") || holds_nul(parsed, from))
        return "the file is in UTF-16, or is not text: save it as UTF-8";
    if (strstr(message, UNKNOWN_ON_TARGET))
        return "its layout is up to that target's C library, which is not here: use a type of "
               "fixed width, or hide it from that target with #if";
    if (strstr(message, "'cuda") && strstr(message, "file not found"))
        return SET_CUDA_PATH;
    if (strstr(message, "file not found"))
        return "name the header's folder at the end of the command: '-- -I FOLDER'";
    if (strstr(message, "unknown type name") || strstr(message, "undeclared identifier"))
        return "if the file relies on another header or on a macro, end the command with "
               "'-- -include HEADER' or '-- -D NAME=VALUE'";
    return NULL;
}

static bool is_users(CXDiagnostic diagnostic)
{
    return !clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic));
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
        else if (where.file && is_users(note) && strstr(message, "requested here"))
            finding_note(finding, where, "%s", message);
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

static bool says(CXString text, const char *pattern)
{
    const bool fits = fnmatch(pattern, clang_getCString(text), FNM_EXTMATCH) == 0;
    clang_disposeString(text);
    return fits;
}

static bool is_of_preprocessor(CXDiagnostic diagnostic)
{
    return says(clang_getDiagnosticCategoryText(diagnostic), "@(Lexical|User-Defined)*");
}

/* On which side may use what, and on hints for the device's compiler, nvcc's rules are not clang's.
 * The tree is still sound after these errors. */
static bool is_for_nvcc_to_judge(CXDiagnostic diagnostic)
{
    static const char *const patterns[] = {
        "reference to __*__ @(function|variable) *",  "* not allowed in __host__ *",
        "*initialization is not supported for __*",   "kernel launch from __*",
        "'@(device|host)' and 'global' attributes *", "'global' and '@(device|host)' attributes *",
        "__shared__ variable * cannot be 'extern'",   "*'#pragma ?(no)unroll*",
        "invalid value '*'; must be positive"};
    bool is = says(clang_getDiagnosticCategoryText(diagnostic), "Inline Assembly*");
    for (size_t i = 0; !is && i < sizeof patterns / sizeof *patterns; i++)
        is = says(clang_getDiagnosticSpelling(diagnostic), patterns[i]);
    return is;
}

static bool involves_users_code(CXDiagnostic diagnostic)
{
    bool involves = is_users(diagnostic);
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; !involves && i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        involves = is_users(note) && says(clang_getDiagnosticSpelling(note), "*requested here");
        clang_disposeDiagnostic(note);
    }
    return involves;
}

/* The headers of gcc and of nvcc suit those compilers, whatever clang makes of a line in them. */
static bool counts(CXDiagnostic diagnostic, const source *from)
{
    if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
        return false;
    if (is_cuda(source_language(from)) && is_for_nvcc_to_judge(diagnostic))
        return false;
    return needs_stand_ins(from) || is_of_preprocessor(diagnostic) ||
           involves_users_code(diagnostic);
}

void collect_parse_errors(unit *parsed, const source *from, json_t *errors)
{
    bool is_hopeless = false; /* the errors that follow would only hide their cause */
    const unsigned count = clang_getNumDiagnostics(parsed->tree);
    for (unsigned i = 0; i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parsed->tree, i);
        if (counts(diagnostic, from)) {
            if (!is_hopeless && parsed->error_count < MOST_ERRORS)
                json_array_append_new(errors,
                                      explain(diagnostic, parsed, from, !parsed->error_count));
            is_hopeless |= says(clang_getDiagnosticSpelling(diagnostic), "* file not found*");
            parsed->lacks_text |= is_of_preprocessor(diagnostic);
            parsed->errors =
                grow_array(parsed->errors, parsed->error_count, sizeof *parsed->errors);
            parsed->errors[parsed->error_count++] = clang_getDiagnosticLocation(diagnostic);
        }
        clang_disposeDiagnostic(diagnostic);
    }
}
