/* A compiler's command line on its way to libclang. An input's lines are the source's path, the
 * target, the command, and then the text of the options file "options". The command also
 * goes through a compilation database. */
#include "fuzz/fuzz.h"
#include "source/flags/clang_line.h"
#include "source/flags/database.h"
#include "source/flags/translate.h"

#include <errno.h>
#include <jansson.h>

static char *options_file, *database_file;

FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);

/* The linker sends fopen here, so that an input cannot name one of the machine's files. */
FILE *__wrap_fopen(const char *path, const char *mode)
{
    if (!options_file)
        return __real_fopen(path, mode);
    if (strcmp(basename(path), "options") == 0)
        return fmemopen(options_file, strlen(options_file) + 1, mode);
    if (database_file)
        return fmemopen(database_file, strlen(database_file), mode);
    errno = ENOENT;
    return NULL;
}

/* With a backslash before each byte, any text is one word. */
static void check_quoting(const char *text)
{
    const size_t length = strlen(text);
    char *quoted = calloc(2 * length + 1, 1);
    FUZZ_REQUIRE(quoted);
    for (size_t i = 0; i < length; i++) {
        quoted[2 * i] = '\\';
        quoted[2 * i + 1] = text[i];
    }
    words split = words_split(quoted, " ,");
    FUZZ_REQUIRE(length ? split.count == 1 && strcmp(split.items[0], text) == 0 : !split.count);
    words_free(&split);
    free(quoted);
}

static void check_line(const source *from)
{
    FUZZ_REQUIRE(source_language(from) != LANGUAGE_BY_NAME);
    words line = clang_line_for(from);
    for (size_t i = 0; i < line.count; i++)
        FUZZ_REQUIRE(line.items[i]);
    words_free(&line);
}

static void check_translation(translation state, source from)
{
    (state.keep_unknown ? translate : translate_command)(&state, from.flags);
    FUZZ_REQUIRE(state.depth == 0);
    words result = state.problem ? state.flags : translation_finish(&state, NULL);
    from.flags = result.items;
    check_line(&from);
    words_free(&result);
    if (state.problem)
        free(state.toolkit);
    free(state.problem);
}

static void check_database(const char *path, const char *command)
{
    json_t *entries =
        json_pack("[{ss ss ss}]", "directory", "build", "file", path, "command", command);
    words expected = words_split(command, " \t\r\n");
    if (entries && expected.count) { /* JSON holds only UTF-8, and an entry needs a command */
        database_file = json_dumps(entries, 0);
        database build = database_read("/no/such/folder");
        FUZZ_REQUIRE(build.count == 1 && build.entries->command.count == expected.count);
        FUZZ_REQUIRE(database_find(&build, build.entries->path) == build.entries);
        for (size_t i = 0; i < expected.count; i++)
            FUZZ_REQUIRE(strcmp(build.entries->command.items[i], expected.items[i]) == 0);
        database_free(&build);
        free(database_file);
        database_file = NULL;
    }
    words_free(&expected);
    json_decref(entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size), *rest = text;
    const char *path = fuzz_line(&rest);
    const char *target = fuzz_line(&rest);
    const char *command = fuzz_line(&rest);
    options_file = rest;

    check_quoting(command);
    check_database(path, command);
    words given = words_split(command, " ");
    const source from = {.path = path, .target = *target ? target : NULL, .flags = given.items};
    check_line(&from);
    check_translation((translation){.directory = "build"}, from);
    check_translation((translation){.keep_unknown = true}, from);

    options_file = NULL;
    words_free(&given);
    free(text);
    return 0;
}
