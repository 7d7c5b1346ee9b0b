#include "source/gen/names.h"

#include "source/gen/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Marks of a member, or of the side that a pointer is on. */
#define PREFIX "^_+(m|d|h|dev|host)_[a-z]"
#define COUNT_WORDS "(n|l|nb|nr|num|number|numberof|numof|count|cnt|len|length|used|nnz)"

const char *words_of(const char *name)
{
    char *words = keep(calloc(2 * strlen(name) + 3, 1)), *end = words;
    *end++ = '_';
    for (const char *c = name + strspn(name, "_"); *c; c++) {
        if (c > name && isupper((unsigned char)*c) && islower((unsigned char)c[-1]))
            *end++ = '_';
        *end++ = (char)tolower((unsigned char)*c);
    }
    if (end[-1] != '_')
        *end = '_';
    return words;
}

bool is_named(const member *m, const char *pattern)
{
    return matches(words_of(m->name), pattern, NULL, 0);
}

static const char *without_prefix(const char *words)
{
    regmatch_t at[2];
    return matches(words, PREFIX, at, 2) ? words + at[1].rm_eo : words;
}

static const char *run_together(const char *words)
{
    char *letters = keep(calloc(strlen(words) + 1, 1)), *end = letters;
    for (; *words; words++)
        if (*words != '_')
            *end++ = *words;
    return letters;
}

const char *letters_of(const char *name)
{
    return run_together(without_prefix(words_of(name)));
}

bool is_plural(const char *name)
{
    return matches(words_of(name), "([^siu_]s|_children|_vertices)_([0-9]+_)?$", NULL, 0) &&
           !matches(words_of(name), "_(pos|lhs|rhs|os|fs|lens|alias|bias|canvas|atlas)_$", NULL, 0);
}

measure measure_named(const char *letters)
{
    if (matches(letters, "^" COUNT_WORDS "(elems|elements|items|entries)?$", NULL, 0))
        return MEASURES_COUNT;
    if (matches(letters, "^(n|num|size|sizein|len)?bytes$|^byte(size|count|len|length)$", NULL, 0))
        return MEASURES_BYTES;
    if (matches(letters, "^(size|sz|sizeof)$", NULL, 0))
        return MEASURES_SIZE;
    if (matches(letters, "^n?(cap|capacity|max|alloc|allocated)(size|" COUNT_WORDS ")?$", NULL, 0))
        return MEASURES_CAPACITY;
    return MEASURES_NOTHING;
}

const reading *readings_of(const char *letters)
{
    const size_t length = strlen(letters);
    reading *all = keep(calloc((2 * length) + 1, sizeof *all)), *next = all;
    for (size_t split = 1; split < length; split++) {
        const char *start = text("%.*s", (int)split, letters), *end = letters + split;
        if (measure_named(start))
            *next++ = (reading){end, measure_named(start)};
        if (measure_named(end))
            *next++ = (reading){start, measure_named(end)};
    }
    return all;
}

/* English does not tell which is right, so there may be several. Returns the list's new end. */
static const char **add_singulars(const char **next, const char *letters)
{
    static const char *const endings[][2] = {{"s", ""},      {"es", ""},     {"ies", "y"},
                                             {"ices", "ex"}, {"ices", "ix"}, {"ren", ""},
                                             {"ves", "f"}};
    const size_t length = strlen(letters);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const size_t cut = strlen(endings[i][0]);
        if (length > cut + 1 && strcmp(letters + length - cut, endings[i][0]) == 0)
            *next++ = text("%.*s%s", (int)(length - cut), letters, endings[i][1]);
    }
    return next;
}

static const char **add_forms(const char **next, const char *letters)
{
    *next++ = letters;
    *next++ = text("%ss", letters);
    *next++ = text("%ses", letters);
    return add_singulars(next, letters);
}

aliases aliases_of(const char *name)
{
    enum { MOST_FORMS = 10 };
    const char *words = without_prefix(words_of(name));
    const aliases found = {run_together(words),
                           keep(calloc(2 * (size_t)MOST_FORMS, sizeof(char *))),
                           keep(calloc(MOST_FORMS * strlen(words), sizeof(char *)))};
    const char **whole = add_singulars(found.whole, found.own), **part = found.parts;
    regmatch_t at[2];
    if (matches(words, "^(.+)_(data|array|arr|list|buf|buffer|ptr)_$", at, 2))
        add_forms(whole, run_together(group_text(words, at[1])));
    for (; matches(words, "_([a-z0-9]+)", at, 2); words += at->rm_eo)
        part = add_forms(part, group_text(words, at[1]));
    return found;
}
