#include "source/gen/counts.h"

#include "source/gen/text.h"

#include <stdlib.h>
#include <string.h>

/* In a comment: "size n+1" or "values[n]", and "values[n][m]". */
#define AMOUNT "([A-Za-z_][A-Za-z0-9_]*)( ?\\+ ?1)?"
#define FIRST_AMOUNT "([Ss]ize |[Ll]ength |[Ll]ength = |[A-Za-z0-9_]\\[)" AMOUNT
#define SECOND_AMOUNT "(]\\[)" AMOUNT

/* Scalars with such a name often come two, three or four to each thing that is counted. */
#define TUPLE_WORDS                                                                        \
    "_(vertices|verts|points|positions|pos|normals|coords|coordinates|colou?rs|uvs|faces|" \
    "triangles|tris|edges|pixels|velocities|forces|xyz|matrices|pairs)_$"

static const count unknown = {NO_COUNT, BLANK, {UNKNOWN, "how many elements are there?"}, false};

static count weak(evidence found, const char *expression, const char *reason)
{
    return (count){found, expression, {WEAK, reason}, false};
}

field field_in(const record *owner, const char *prefix)
{
    return (field){owner, neighbours_in(owner), prefix, NULL};
}

static const member *neighbour_named(const field *f, const char *name)
{
    const member **n = f->near->all;
    while (*n && strcmp((*n)->name, name) != 0)
        n++;
    return *n;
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
    return (count){STATED_COUNT, text("%s%s", done, rest), {CERTAIN, NULL}, in_bytes};
}

/* The first group of `pattern` leads up to the count, and the second is the count's name. */
static count from_comment(const field *f, const char *pattern)
{
    const char *rest = f->m->comment ? f->m->comment : "";
    for (regmatch_t at[4]; matches(rest, pattern, at, 4); rest += at->rm_eo) {
        const char *name = group_text(rest, at[2]);
        const member *n = neighbour_named(f, name);
        if (n && n->type->kind == TYPE_INTEGER)
            return weak(OWN_COUNT, text("%s%s", reach(f, n), at[3].rm_so < 0 ? "" : " + 1"),
                        "the count is from the member's comment");
        if (!name[1]) /* a symbol, not a word of prose */
            return (count){
                OWN_COUNT, BLANK, {UNKNOWN, "the count in its comment is no member"}, false};
    }
    return unknown;
}

/* As `begin` with `end`. */
static count from_end(const field *f)
{
    const member *end = f->near->end;
    if (!end || strcmp(end->type->canonical, f->m->type->canonical) != 0 ||
        !is_sized(end->type->element) ||
        !is_named(f->m, "_(begin|start|first|base|data|buf|buffer)_$"))
        return unknown;
    return weak(OWN_COUNT, text("%s - %s", reach(f, end), reach(f, f->m)),
                "taken for the start of a range");
}

/* Why a count that is named after its array may still be wrong, or NULL. */
static const char *doubt_about(const field *f, pairing paired)
{
    const type *element = f->m->type->element;
    if (paired.tie == TIED_BY_PART)
        return "the count shares a word with its name";
    if (paired.measures == MEASURES_CAPACITY)
        return "only a capacity was found: are all the elements set?";
    if (f->m->type->kind == TYPE_ARRAY && !f->m->type->is_flexible)
        return "are only the first elements in use?";
    if (element->is_char)
        return "add 1 if a NUL must go too";
    if (paired.measures == MEASURES_SIZE && element->size != 1 && element->kind != TYPE_VOID)
        return "is the size in elements, not bytes?";
    if (paired.measures == MEASURES_COUNT && element->kind == TYPE_VOID)
        return "is the count in bytes?";
    if (element->kind != TYPE_RECORD && element->kind != TYPE_POINTER &&
        is_named(f->m, TUPLE_WORDS))
        return "is there only one number for each?";
    if (strcmp(letters_of(paired.counter->name), text("l%s", letters_of(f->m->name))) == 0)
        return "is that its length?";
    return NULL;
}

static count from_name(const field *f)
{
    const pairing paired = pairing_of(f->near, f->m);
    if (!paired.tie)
        return unknown;
    const char *doubt = doubt_about(f, paired);
    return (count){paired.tie == TIED_BY_PART ? RELATED_COUNT : OWN_COUNT, reach(f, paired.counter),
                   doubt ? (mark){WEAK, doubt} : (mark){LIKELY, "the count is named after it"},
                   paired.measures == MEASURES_BYTES};
}

/* Bytes are seldom counted with `count`. */
static int aptness(const field *f, const member *counter)
{
    const measure measures = measure_named(letters_of(counter->name));
    const bool is_untyped = f->m->type->element->kind == TYPE_VOID;
    const bool is_next = counter + 1 == f->m || f->m + 1 == counter;
    return (2 * (is_untyped && measures == MEASURES_COUNT ? 1 : (int)measures)) + is_next;
}

static count from_unpaired(const field *f)
{
    const member *best = f->near->bare[0], *spare = f->near->spare[0];
    for (const member **n = f->near->bare; *n; n++)
        best = aptness(f, *n) > aptness(f, best) ? *n : best;
    if (best) {
        count found = weak(BARE_COUNT, reach(f, best), "the count does not say what it counts");
        found.in_bytes = measure_named(letters_of(best->name)) == MEASURES_BYTES;
        return found;
    }
    return spare && !f->near->spare[1]
               ? weak(SOME_COUNT, reach(f, spare), "the only count that no other member has")
               : unknown;
}

static count from_shape(const field *f)
{
    const member *rows = f->near->rows;
    const member *columns = f->near->columns;
    if (!rows || !columns)
        return unknown;
    const char *expression =
        f->m->type->element->kind == TYPE_POINTER
            ? reach(f, rows)
            : text("(int64_t)%s * (int64_t)%s", reach(f, rows), reach(f, columns));
    return weak(BARE_COUNT, expression, "taken for a matrix");
}

count count_of(const field *f)
{
    if (f->m->counted_by || f->m->sized_by)
        return stated(f, f->m->counted_by ? f->m->counted_by : f->m->sized_by, !f->m->counted_by);
    const count named = from_name(f), commented = from_comment(f, FIRST_AMOUNT);
    if (named.evidence == OWN_COUNT && strcmp(named.expression, commented.expression) == 0)
        return named;
    const count guesses[] = {commented, named, from_end(f), from_shape(f), from_unpaired(f)};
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
    const member *lengths = f->near->lengths, *columns = f->near->columns;
    if (lengths)
        return weak(RELATED_COUNT, text("%s[%s]", reach(f, lengths), index),
                    "taken for jagged rows");
    return columns ? weak(BARE_COUNT, reach(f, columns), "taken for a row") : unknown;
}
