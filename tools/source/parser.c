#include "source/parser.h"

#include "common/command.h"
#include "source/flags/clang_line.h"
#include "source/parse_errors.h"
#include "source/spaced_launches.h"
#include "source/stand_ins.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *take_string(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = must(strdup(text ? text : ""));
    clang_disposeString(string);
    return copy;
}

location locate(CXSourceLocation place)
{
    location where = {0};
    CXFile file = NULL;
    clang_getFileLocation(place, &file, &where.line, &where.column, NULL);
    if (file)
        where.file = take_string(clang_getFileName(file));
    return where;
}

char *rest_of_line(CXTranslationUnit tree, CXSourceLocation place)
{
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(place, &file, NULL, NULL, &offset);
    size_t size = 0, end = offset;
    const char *text = file ? clang_getFileContents(tree, file, &size) : NULL;
    while (text && end < size && text[end] != '\n' && text[end] != '\r')
        end++;
    return must(end > offset ? strndup(text + offset, end - offset) : strdup(""));
}

/* A file is parsed once for each target, so a pipe will not do. */
static const char *why_unreadable(const source *from)
{
    struct stat status;
    if (from->text)
        return NULL;
    if (stat(from->path, &status) != 0 || access(from->path, R_OK) != 0)
        return strerror(errno);
    return S_ISREG(status.st_mode) ? NULL : "it is not a regular file";
}

/* Making an index registers LLVM's targets, which two threads must not do at once. */
static CXIndex new_index(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    CXIndex index = clang_createIndex(0, 0);
    pthread_mutex_unlock(&lock);
    return must(index);
}

static int parse_plainly(unit *into, const source *from, words line)
{
    size_t count = needs_stand_ins(from) ? stand_in_count : 0;
    struct CXUnsavedFile *files = must(calloc(count + 1, sizeof *files));
    memcpy(files, stand_ins, count * sizeof *files);
    if (from->text)
        files[count++] = (struct CXUnsavedFile){from->path, from->text, strlen(from->text)};
    const unsigned options =
        CXTranslationUnit_KeepGoing | (from->bodies ? 0 : CXTranslationUnit_SkipFunctionBodies);
    const enum CXErrorCode failure =
        clang_parseTranslationUnit2(into->index, from->path, (const char *const *)line.items,
                                    (int)line.count, files, (unsigned)count, options, &into->tree);
    free(files);
    return (int)failure;
}

/* Parses nothing, to hear what clang says about the flags alone. */
static bool accepts_flags(CXIndex index, const source *from, words line)
{
    struct CXUnsavedFile empty = {from->path, "", 0};
    CXTranslationUnit tree =
        clang_parseTranslationUnit(index, from->path, (const char *const *)line.items,
                                   (int)line.count, &empty, 1, CXTranslationUnit_SingleFileParse);
    const bool accepts = tree && clang_getNumDiagnostics(tree) == 0;
    clang_disposeTranslationUnit(tree);
    return accepts;
}

/* Only the indexer can skip the bodies in C++ system headers and keep the user's, which saves a
 * third of the time. But it frees files in memory twice, and loses errors about flags. */
static bool suits_indexer(CXIndex index, const source *from, words line)
{
    return from->bodies && source_language(from) != LANGUAGE_C && !from->text &&
           !needs_stand_ins(from) && accepts_flags(index, from, line);
}

static int parse_by_indexer(unit *into, const source *from, words line)
{
    IndexerCallbacks none = {0};
    CXIndexAction session = clang_IndexAction_create(into->index);
    const int failure = clang_indexSourceFile(
        session, NULL, &none, sizeof none,
        CXIndexOpt_SkipParsedBodiesInSession | CXIndexOpt_IndexImplicitTemplateInstantiations,
        from->path, (const char *const *)line.items, (int)line.count, NULL, 0, &into->tree,
        CXTranslationUnit_KeepGoing);
    clang_IndexAction_dispose(session);
    return failure;
}

/* The unit may have errors. NULL if clang did not get as far as the file. */
static unit *run_clang(const source *from)
{
    words line = clang_line_for(from);
    unit *parsed = must(calloc(1, sizeof *parsed));
    parsed->index = new_index();
    int (*const parse)(unit *, const source *, words) =
        suits_indexer(parsed->index, from, line) ? parse_by_indexer : parse_plainly;
    int failure = parse(parsed, from, line);
    const mended_files mended = !failure && is_cuda(source_language(from))
                                    ? mend_spaced_launches(parsed->tree, &line)
                                    : (mended_files){0};
    if (mended.count) {
        clang_disposeTranslationUnit(parsed->tree);
        parsed->tree = NULL;
        failure = parse(parsed, from, line);
    }
    mended_files_free(mended);
    words_free(&line);
    if (!failure)
        return parsed;
    unit_free(parsed);
    return NULL;
}

static unit *fail(json_t *errors, const source *from, const char *what, const char *why)
{
    json_array_append_new(errors, finding_new(SEVERITY_ERROR, PARSE_ERROR,
                                              (location){.file = from->path}, "%s: %s", what, why));
    return NULL;
}

unit *unit_parse_partly(const source *from, json_t *errors)
{
    const char *unreadable = why_unreadable(from);
    if (unreadable)
        return fail(errors, from, "cannot read it", unreadable);
    if (access(LIBCLANG_RESOURCES "/include/stddef.h", R_OK) != 0)
        return fail(errors, from, "clang's own headers are not installed", LIBCLANG_RESOURCES);
    if (lacks_toolkit(from))
        return fail(errors, from, "cannot find CUDA's headers", SET_CUDA_PATH);
    unit *parsed = run_clang(from);
    if (!parsed)
        return fail(errors, from, "clang does not accept the compiler flags or the target",
                    from->target ? from->target : "the host");
    collect_parse_errors(parsed, from, errors);
    return parsed;
}

unit *unit_parse(const source *from, json_t *errors)
{
    unit *parsed = unit_parse_partly(from, errors);
    if (!parsed || !parsed->error_count)
        return parsed;
    unit_free(parsed);
    return NULL;
}

unit *unit_parse_in_any_language(source *from, json_t *errors)
{
    static const language others[] = {LANGUAGE_CXX, LANGUAGE_CUDA_HOST, LANGUAGE_OPENCL};
    const language own = source_language(from);
    const size_t tries = hides_its_language(from->path) ? sizeof others / sizeof *others : 0;
    json_t *best_errors = must(json_array());
    unit *best = unit_parse_partly(from, best_errors);
    for (size_t i = 0; best && best->error_count && i < tries; i++) {
        source attempt = *from;
        attempt.language = others[i];
        json_t *its_errors = must(json_array());
        unit *parsed = others[i] == own ? NULL : unit_parse_partly(&attempt, its_errors);
        if (parsed && parsed->error_count < best->error_count) {
            unit_free(best);
            best = parsed;
            json_array_clear(best_errors);
            json_array_extend(best_errors, its_errors);
            *from = attempt;
        } else {
            unit_free(parsed);
        }
        json_decref(its_errors);
    }
    json_array_extend(errors, best_errors);
    json_decref(best_errors);
    return best;
}

language language_that_fits(source from)
{
    json_t *errors = must(json_array());
    if (hides_its_language(from.path))
        unit_free(unit_parse_in_any_language(&from, errors));
    json_decref(errors);
    return source_language(&from);
}

void unit_free(unit *parsed)
{
    if (!parsed)
        return;
    clang_disposeTranslationUnit(parsed->tree);
    clang_disposeIndex(parsed->index);
    free(parsed->errors);
    free(parsed);
}

typedef struct search {
    CXTranslationUnit tree;
    const char *word;
    bool found;
} search;

static void search_file(CXFile file, CXSourceLocation *includers, unsigned depth, CXClientData data)
{
    (void)includers, (void)depth;
    search *for_word = data;
    size_t size = 0;
    const char *text = clang_getFileContents(for_word->tree, file, &size);
    const char *at = text ? memmem(text, size, for_word->word, strlen(for_word->word)) : NULL;
    if (at && !clang_Location_isInSystemHeader(
                  clang_getLocationForOffset(for_word->tree, file, (unsigned)(at - text))))
        for_word->found = true;
}

bool unit_mentions(const unit *parsed, const char *word)
{
    search for_word = {parsed->tree, word, false};
    clang_getInclusions(parsed->tree, search_file, &for_word);
    return for_word.found;
}

bool source_mentions(const source *from, const char *word)
{
    unit *parsed = why_unreadable(from) ? NULL : run_clang(from);
    const bool found = parsed && unit_mentions(parsed, word);
    unit_free(parsed);
    return found;
}
