#include "source/flags/database.h"

#include "common/command.h"
#include "source/flags/translate.h"
#include "source/parser.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define DATABASE "compile_commands.json"

/* Takes the path. */
static char *resolved(char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        return path;
    free(path);
    return real;
}

static words command_of(const json_t *entry)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *line = json_text_of(entry, "command");
    words command = words_split(!arguments && line ? line : "", " \t\r\n");
    for (size_t i = 0; json_is_string(json_array_get(arguments, i)); i++)
        words_take(&command, strdup(json_string_value(json_array_get(arguments, i))));
    return command;
}

static json_t *load(const char *path)
{
    char *text = read_text(path);
    if (!text)
        give_up("cannot read %s: %s; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", path,
                strerror(errno));
    json_error_t error;
    json_t *entries = json_loads(text, 0, &error);
    free(text);
    if (!entries)
        give_up("%s is not a compilation database: line %d: %s", path, error.line, error.text);
    if (!json_is_array(entries))
        give_up("%s is not a compilation database: it holds no array", path);
    return entries;
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const compilation *)left)->file, ((const compilation *)right)->file);
}

database database_read(const char *build)
{
    if (!build)
        return (database){0};
    const bool names_file = fnmatch("*.json", build, 0) == 0;
    char *path = names_file ? must(strdup(build)) : format_text("%s/" DATABASE, build);
    char *folder = resolved(format_text("%.*s.", (int)(basename(path) - path), path));
    json_t *entries = load(path);
    database read = {must(calloc(json_array_size(entries) + 1, sizeof(compilation))), 0};
    for (const json_t *entry; (entry = json_array_get(entries, read.count)); read.count++) {
        const char *place = json_text_of(entry, "directory");
        const char *file = json_text_of(entry, "file");
        compilation *added = &read.entries[read.count];
        added->command = command_of(entry);
        if (!place || !file || !added->command.count)
            give_up("entry %zu of %s lacks its directory, file or command", read.count + 1, path);
        added->directory = path_from(folder, place);
        added->path = path_from(added->directory, file);
        added->file = resolved(must(strdup(added->path)));
    }
    qsort(read.entries, read.count, sizeof(compilation), compare_entries);
    json_decref(entries);
    free(folder);
    free(path);
    return read;
}

void database_free(database *build)
{
    for (size_t i = 0; i < build->count; i++) {
        free(build->entries[i].path);
        free(build->entries[i].file);
        free(build->entries[i].directory);
        words_free(&build->entries[i].command);
    }
    free(build->entries);
}

const compilation *database_find(const database *build, const char *path)
{
    if (!build->count)
        return NULL;
    const compilation wanted = {.file = resolved(must(strdup(path)))};
    const compilation *found =
        bsearch(&wanted, build->entries, build->count, sizeof wanted, compare_entries);
    while (found && found > build->entries && compare_entries(found - 1, found) == 0)
        found--;
    free(wanted.file);
    return found;
}

static translation translation_of(const compilation *entry)
{
    translation state = {.directory = entry->directory};
    translate_command(&state, entry->command.items);
    return state;
}

words flags_of_entry(const compilation *entry, char *const *typed)
{
    translation state = translation_of(entry);
    return translation_finish(&state, typed);
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static bool has_same_stem(const char *a, const char *b)
{
    const size_t length = strcspn(basename(a), ".");
    return common_length(basename(a), basename(b)) > length;
}

static language language_of(const compilation *entry)
{
    return source_language(&(source){.path = entry->path, .flags = entry->command.items});
}

/* A fitting language counts most, then the same name, then the nearest folder. */
static const compilation *most_alike(const database *build, const char *path)
{
    enum { LONGEST_PATH = 1 << 16 };
    char *whole = resolved(must(strdup(path)));
    const language wanted = source_language(&(source){.path = path});
    const compilation *best = NULL;
    size_t best_score = 0;
    for (const compilation *each = build->entries; each < build->entries + build->count; each++) {
        const language offered = language_of(each);
        const bool fits = offered == wanted || hides_its_language(path) ||
                          (wanted == LANGUAGE_CXX && offered == LANGUAGE_CUDA_HOST);
        const size_t score = (2 * (size_t)fits + has_same_stem(whole, each->file)) * LONGEST_PATH +
                             common_length(whole, each->file) + 1;
        if (score > best_score) {
            best = each;
            best_score = score;
        }
    }
    free(whole);
    return best;
}

words flags_of_file(const database *build, const char *path, char *const *typed)
{
    const compilation *own = database_find(build, path);
    if (own)
        return flags_of_entry(own, typed);
    const compilation *lender = build->count ? most_alike(build, path) : NULL;
    translation state = lender ? translation_of(lender) : (translation){0};
    if (lender) {
        /* A header is in the language of what includes it, but a C++ one is never C. */
        const bool is_header = fnmatch("*.h*", basename(path), FNM_CASEFOLD) == 0;
        const language lent = is_header ? language_of(lender) : LANGUAGE_C;
        const bool is_cxx =
            lent == LANGUAGE_CXX || source_language(&(source){.path = path}) == LANGUAGE_CXX;
        words_add_all(&state.flags, lent == LANGUAGE_CUDA_HOST ? "-xcuda"
                                    : is_cxx                   ? "-xc++"
                                                               : "-xc");
    }
    return translation_finish(&state, typed);
}
