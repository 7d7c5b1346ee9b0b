#include "source/lint/paths.h"

#include "common/command.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

char *tidy_path(const char *path)
{
    char *whole = realpath(path, NULL), *here = realpath(".", NULL);
    const size_t length = here ? strlen(here) : 0;
    const bool within = whole && here && strncmp(whole, here, length) == 0 && whole[length] == '/';
    char *tidy = must(strdup(within ? whole + length + 1 : whole ? whole : path));
    free(here);
    free(whole);
    return tidy;
}

static bool fits_from_any_folder(const char *pattern, const char *path)
{
    while (path && fnmatch(pattern, path, FNM_LEADING_DIR) != 0)
        if ((path = strchr(path, '/')))
            path++;
    return path != NULL;
}

static bool is_under(const char *folder, const char *path)
{
    char *whole = realpath(path, NULL), *top = realpath(folder, NULL);
    const size_t length = top ? strlen(top) : 0;
    const bool under = whole && top && !strncmp(whole, top, length) && strchr("/", whole[length]);
    free(top);
    free(whole);
    return under;
}

bool is_excluded(const char *path, char *const *patterns)
{
    bool excluded = false;
    for (; patterns && *patterns && !excluded; patterns++) {
        char *tidy = tidy_path(path), *pattern = must(strdup(*patterns));
        for (size_t end = strlen(pattern); end > 1 && pattern[end - 1] == '/';)
            pattern[--end] = '\0';
        excluded = is_under(pattern, path) || fits_from_any_folder(pattern, tidy);
        free(pattern);
        free(tidy);
    }
    return excluded;
}
