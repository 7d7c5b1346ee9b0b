#include "source/lint/silence.h"

#include "source/parse_errors.h"

#include <stdlib.h>
#include <string.h>

#define MARK "ferry-lint: ignore"
#define KIND_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

static bool names_kind(const char *list, const char *kind)
{
    for (;;) {
        list += strspn(list, " \t,");
        const size_t length = strspn(list, KIND_LETTERS);
        if (length == strlen(kind) && strncmp(list, kind, length) == 0)
            return true;
        list += length;
        if (*list != ',')
            return false;
    }
}

static bool silences(const char *line, const char *kind)
{
    const char *mark = strstr(line, MARK);
    if (!mark)
        return false;
    const size_t before = (size_t)(mark - line);
    if (!memmem(line, before, "//", 2) && !memmem(line, before, "/*", 2))
        return false;
    const char *rest = mark + strlen(MARK);
    rest += strspn(rest, " \t");
    return !*rest || strchr("\r\n*:", *rest) || names_kind(rest, kind);
}

static bool begins_with_comment(const char *line)
{
    return line[strspn(line, " \t\xef\xbb\xbf")] == '/'; /* the last three are a byte order mark */
}

bool is_silenced(const json_t *finding)
{
    const char *path = json_text_of(finding, "file");
    const char *kind = json_text_of(finding, "kind");
    FILE *file = path && strcmp(kind, PARSE_ERROR) != 0 ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    json_int_t lines_left = json_integer_value(json_object_get(finding, "line"));
    bool silenced = false;
    char *line = NULL;
    size_t room = 0;
    while (!silenced && lines_left-- > 0 && getline(&line, &room, file) >= 0)
        if (lines_left == 0 || (lines_left == 1 && begins_with_comment(line)))
            silenced = silences(line, kind);
    free(line);
    fclose(file);
    return silenced;
}
