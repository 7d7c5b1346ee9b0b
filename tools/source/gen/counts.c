#include "source/gen/counts.h"

#include "source/gen/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* In a comment: "size n+1" or "values[n]", and "values[n][m]". */
#define AMOUNT "([A-Za-z_][A-Za-z0-9_]*)( ?\\+ ?1)?"
#define FIRST_AMOUNT "(size |length |[A-Za-z0-9_]\\[)" AMOUNT
#define SECOND_AMOUNT "(]\\[)" AMOUNT

#define COUNT_WORDS "_(n|l|nb|nr|num|number|count|cnt|len|length|size|sz|used|nnz|bytes)_"
#define CAPACITY_WORDS "_(cap|capacity|max|alloc|allocated)_|max_$"
#define ROW_WORDS "^_(n_?|num_)?(rows|height)_$"
#define COLUMN_WORDS "^_(n_?|num_)?(cols|columns|width)_$"

static const count unknown = {NO_COUNT, "1", "no count was found, so one element is sent", false};

const char *words_of(const char *name)
{
    char *words = keep(calloc(2 * strlen(name) + 3, 1)), *end = words;
    *end++ = '_';
    for (const char *c = name; *c; c++) {
        if (c > name && isupper((unsigned char)*c) && islower((unsigned char)c[-1]))
            *end++ = '_';
        *end++ = (char)tolower((unsigned char)*c);
    }
    *end = '_';
    return words;
}

/* With no list, it only counts. */
static size_t gather(const record *r, const member **list, size_t length) // NOLINT(*-recursion)
{
    for (const member *m = r->members; m < r->members + r->member_count; m++) {
        if (is_anonymous(m))
            length = gather(m->type->record, list, length);
        else if (list)
            list[length++] = m;
        else
            length++;
    }
    return length;
}

const member **neighbours(const record *owner)
{
    const member **list = keep(calloc(gather(owner, NULL, 0) + 1, sizeof *list));
    gather(owner, list, 0);
    return list;
}

static const member *neighbour_named(const field *f, const char *name)
{
    const member **n = neighbours(f->owner);
    while (*n && strcmp((*n)->name, name) != 0)
        n++;
    return *n;
}

static const member *neighbour_like(const field *f, type_kind kind, const char *pattern)
{
    for (const member **n = neighbours(f->owner); *n; n++)
        if (*n != f->m && (*n)->type->kind == kind &&
            matches(words_of((*n)->name), pattern, NULL, 0))
            return *n;
    return NULL;
}

static const char *reach(const field *f, const member *m)
{
    return text("%s%s", f->prefix, m->name);
}

/* An attribute's expression names members bare. */
static count stated(const field *f, const char *rest, bool in_bytes)
{
    const char *done = "";
    for (regmatch_t at[3]; matches(rest, "(\\.|->)?([A-Za-z0-9_]+)", at, 3); rest += at->rm_eo) {
        const char *word = group_text(rest, at[2]);
        const bool is_member = at[1].rm_so < 0 && neighbour_named(f, word);
        done = text("%s%.*s%s%s", done, (int)at[2].rm_so, rest, is_member ? f->prefix : "", word);
    }
    return (count){STATED_COUNT, text("%s%s", done, rest), NULL, in_bytes};
}

/* The rest of the member's line, from where a comment begins. */
static const char *comment_on(const member *m)
{
    FILE *file = m->where.file ? fopen(m->where.file, "r") : NULL;
    if (!file)
        return "";
    char *line = NULL;
    size_t capacity = 0;
    unsigned number = 0;
    while (number < m->where.line && getline(&line, &capacity, file) >= 0)
        number++;
    fclose(file);
    regmatch_t at;
    const bool found = line && number == m->where.line && matches(line, "/[*/]", &at, 1);
    const char *comment = found ? text("%s", line + at.rm_so) : "";
    free(line);
    return comment;
}

/* The first group of `pattern` leads up to the count, and the second is the count's name. */
static count from_comment(const field *f, const char *pattern)
{
    const char *rest = comment_on(f->m);
    for (regmatch_t at[4]; matches(rest, pattern, at, 4); rest += at->rm_eo) {
        const char *name = group_text(rest, at[2]);
        const member *n = neighbour_named(f, name);
        if (n && n->type->kind == TYPE_INTEGER)
            return (count){NAMED_COUNT, text("%s%s", reach(f, n), at[3].rm_so < 0 ? "" : " + 1"),
                           "the count is from the member's comment", false};
        if (!name[1]) /* a symbol, not a word of prose */
            return (count){NAMED_COUNT, "1", "the comment's count is no member; one is sent",
                           false};
    }
    return unknown;
}

/* As `begin` with `end`. */
static count from_end(const field *f)
{
    const member *end = neighbour_like(f, TYPE_POINTER, "_(end|finish)_$");
    if (!end || strcmp(end->type->canonical, f->m->type->canonical) != 0 ||
        !end->type->element->size ||
        !matches(words_of(f->m->name), "_(begin|start|first|base|data|buf|buffer)_$", NULL, 0))
        return unknown;
    return (count){NAMED_COUNT, text("%s - %s", reach(f, end), reach(f, f->m)),
                   "taken for the start of a range", false};
}

/* Whether a word of the array's name, less a plural ending, is in the count's. */
static bool shares_word(const char *array, const char *counter)
{
    for (regmatch_t at[2]; matches(array, "_([a-z0-9]+)", at, 2); array += at->rm_eo) {
        const char *word = group_text(array, at[1]);
        regmatch_t ending;
        if (matches(word, "(ices|ies|es|s|ren)$", &ending, 1) && ending.rm_so > 2)
            word = text("%.*s", (int)ending.rm_so, word);
        if (strstr(counter, text("_%s%s", word, strlen(word) < 3 ? "_" : "")))
            return true;
    }
    return false;
}

/* "nitems" and "buflen" are two words each. */
static const char *counter_words(const member *counter, const char *array)
{
    const char *words = words_of(counter->name);
    regmatch_t at[3];
    if (matches(words, "^(_[a-z]+)((len|size|count)_)$", at, 3))
        return text("%s_%s", group_text(words, at[1]), group_text(words, at[2]));
    if (words[1] == 'n' && !shares_word(array, words) && shares_word(array, text("_%s", words + 2)))
        return text("_n_%s", words + 2);
    return words;
}

static count from_names(const field *f)
{
    const char *array = words_of(f->m->name);
    count best = unknown;
    int best_score = 0;
    for (const member **n = neighbours(f->owner); *n; n++) {
        if ((*n)->type->kind != TYPE_INTEGER)
            continue;
        const char *words = counter_words(*n, array);
        const bool is_capacity = matches(words, CAPACITY_WORDS, NULL, 0);
        if (!is_capacity && !matches(words, COUNT_WORDS, NULL, 0))
            continue;
        const bool is_bare = matches(words, "^_[a-z]+_$", NULL, 0);
        const bool is_next = *n + 1 == f->m || f->m + 1 == *n;
        evidence found = is_bare && is_next ? NEXT_COUNT : SOME_COUNT;
        if (shares_word(array, words))
            found = NAMED_COUNT;
        const int score = 1 + (found == NAMED_COUNT) * 8 + is_bare * 4 + !is_capacity * 2 + is_next;
        if (score > best_score)
            best = (count){found, reach(f, *n), "the count is guessed from its name",
                           strstr(words, "bytes_") != NULL};
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

static count from_shape(const field *f)
{
    const member *rows = neighbour_like(f, TYPE_INTEGER, ROW_WORDS);
    const member *columns = neighbour_like(f, TYPE_INTEGER, COLUMN_WORDS);
    if (!rows || !columns)
        return unknown;
    const char *expression =
        f->m->type->element->kind == TYPE_POINTER
            ? reach(f, rows)
            : text("(int64_t)%s * (int64_t)%s", reach(f, rows), reach(f, columns));
    return (count){SOME_COUNT, expression, "taken for a matrix", false};
}

count count_of(const field *f)
{
    if (f->m->counted_by || f->m->sized_by)
        return stated(f, f->m->counted_by ? f->m->counted_by : f->m->sized_by, !f->m->counted_by);
    const count guesses[] = {from_comment(f, FIRST_AMOUNT), from_end(f), from_shape(f),
                             from_names(f)};
    count best = unknown;
    for (size_t i = 0; i < sizeof guesses / sizeof *guesses; i++)
        if (guesses[i].evidence > best.evidence)
            best = guesses[i];
    return best;
}

count count_of_row(const field *f, const char *index)
{
    const count commented = from_comment(f, SECOND_AMOUNT);
    if (commented.evidence)
        return commented;
    const member *lengths = neighbour_like(f, TYPE_POINTER, "_(lengths|lens|sizes|counts)_");
    if (lengths && lengths->type->element->kind == TYPE_INTEGER)
        return (count){NAMED_COUNT, text("%s[%s]", reach(f, lengths), index),
                       "taken for jagged rows", false};
    const member *columns = neighbour_like(f, TYPE_INTEGER, COLUMN_WORDS);
    return columns ? (count){SOME_COUNT, reach(f, columns), "taken for a row", false} : unknown;
}
