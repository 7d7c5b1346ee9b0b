/* Writes a FERRY_TYPE for each record. */
#include "source/gen/guess.h"
#include "source/gen/scope.h"
#include "source/gen/text.h"
#include "source/gen/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct describer {
    writer out;
    worklist *wanted;
    const char **names;    /* by record.index */
    const bool *is_pooled; /* the same */
    scope taken;
} describer;

static void line(describer *d, const char *code, mark how)
{
    write_line(&d->out, code, how);
}

/* The record gets a description of its own. */
static const char *name_of(describer *d, const record *r)
{
    worklist_add(d->wanted, r);
    if (!d->names[r->index])
        d->names[r->index] = scope_claim(&d->taken, r->name);
    return d->names[r->index];
}

static bool is_open_ended(const type *t)
{
    return t->kind == TYPE_ARRAY && !t->size;
}

static bool needs_describing(const type *t)
{
    if (t->kind == TYPE_ARRAY)
        return is_open_ended(t) || needs_describing(t->element);
    if (t->kind != TYPE_RECORD || is_opaque(t->record))
        return t->kind == TYPE_POINTER;
    for (size_t i = 0; i < t->record->member_count; i++)
        if (needs_describing(t->record->members[i].type))
            return true;
    return false;
}

/* The others are described where they are used: a union's tag is usually outside it. */
static bool has_own_body(const type *t)
{
    return t->kind == TYPE_RECORD && t->record->name && !t->record->is_union && needs_describing(t);
}

static void describe_value(describer *d, const field *f, const char *path, const type *t,
                           count length);

/* `guard` is NULL, or a pointer that may be. */
static void describe_elements(describer *d, const field *f, const char *path, const type *element,
                              const char *length, const char *guard)
{
    if (!needs_describing(element))
        return;
    const char *i = open_loop(&d->out, length, guard);
    describe_value(d, f, text("%s[%s]", path, i), element, count_of_row(f, i));
    close_loop(&d->out);
}

static const char *in_elements(count length, const char *path)
{
    return length.in_bytes ? text("(size_t)%s / sizeof *%s", operand(length.expression), path)
                           : length.expression;
}

static void describe_array(describer *d, const field *f, const char *path, const type *element,
                           guess g)
{
    const char *length = in_elements(g.count, path);
    if (has_own_body(element)) {
        line(d, text("FERRY_MANY(%s, %s, %s);", path, name_of(d, element->record), length), g.mark);
        return;
    }
    line(d,
         text("FERRY_%s(%s, %s);", g.count.in_bytes ? "BYTES" : "ARRAY", path, g.count.expression),
         g.mark);
    describe_elements(d, f, path, element, length, path);
}

static void describe_pointer(describer *d, const field *f, const char *path, const type *t,
                             count length)
{
    guess g = guess_pointer(f, t, length, d->is_pooled);
    if (g.role == ROLE_ONE)
        g.count = (count){.expression = "1"};

    if (g.role == ROLE_HANDLE)
        line(d, text("FERRY_KEEP(%s);", path), g.mark);
    else if (g.role == ROLE_INSIDE)
        line(d, text("FERRY_INSIDE(%s);", path), g.mark);
    else if (g.role == ROLE_STRING)
        line(d, text("FERRY_STRING(%s);", path), g.mark);
    else if (g.role == ROLE_ONE && has_own_body(t->element))
        line(d, text("FERRY_ONE(%s, %s);", path, name_of(d, t->element->record)), g.mark);
    else
        describe_array(d, f, path, t->element, g);
}

static void describe_inline_array(describer *d, const field *f, const char *path, const type *t,
                                  count length)
{
    const bool is_flexible = is_open_ended(t);
    const bool is_counted =
        is_flexible || (length.evidence >= OWN_COUNT && length.mark.certainty != UNKNOWN);
    mark how = is_counted ? length.mark : UNMARKED;
    const char *elements = is_counted ? in_elements(length, path) : text("%" PRIu64, t->length);
    if (is_flexible && !length.evidence && t->element->is_char) {
        elements = text("strlen(%s) + 1", path);
        how = (mark){WEAK, "does it end in a NUL?"};
    }

    if (has_own_body(t->element) && !f->owner->is_packed) {
        line(d, text("FERRY_INCLUDE(%s, %s, %s);", path, name_of(d, t->element->record), elements),
             how);
        return;
    }
    if (is_flexible)
        line(d,
             text("FERRY_INCLUDE_BYTES(%s, (size_t)%s * sizeof *%s);", path, operand(elements),
                  path),
             how);
    else if (how.certainty)
        line(d, "", how);
    describe_elements(d, f, path, t->element, elements, NULL);
}

/* `holder` is where the record itself stands. */
static void describe_members(describer *d, const field *holder, const record *r, field f)
{
    for (f.m = r->members; f.m < r->members + r->member_count; f.m++) {
        const type *t = f.m->type;
        if (!needs_describing(t))
            continue;
        if (r->is_union) {
            const condition in_use = guess_condition(holder, f.m);
            open_block(&d->out,
                       text("if (%s)", in_use.mark.certainty == UNKNOWN
                                           ? BLANK
                                           : text("%s == %s", in_use.tag, in_use.value)),
                       in_use.mark);
        }
        if (is_anonymous(f.m))
            describe_members(d, &f, t->record, f);
        else
            describe_value(d, &f, text("%s%s", f.prefix, f.m->name), t,
                           t->kind == TYPE_RECORD ? (count){0} : count_of(&f));
        if (r->is_union)
            close_block(&d->out);
    }
}

static void describe_value(describer *d, const field *f, const char *path, const type *t,
                           count length)
{
    if (t->kind == TYPE_POINTER)
        describe_pointer(d, f, path, t, length);
    else if (t->kind == TYPE_ARRAY)
        describe_inline_array(d, f, path, t, length);
    else if (has_own_body(t) && !f->owner->is_packed)
        line(d, text("FERRY_INCLUDE(&%s, %s, 1);", path, name_of(d, t->record)), UNMARKED);
    else
        describe_members(d, f, t->record, field_in(t->record, text("%s.", path)));
}

static const char *write_bodies(describer *d)
{
    draft bodies;
    draft_open(&bodies);
    d->out.to = bodies.stream;
    for (size_t i = 0; i < d->wanted->count; i++) {
        const record *r = d->wanted->records[i];
        const field self = field_in(r, "self->");
        fprintf(d->out.to, "\nFERRY_TYPE(%s, %s, self)\n{\n", name_of(d, r), r->spelling);
        d->out.depth = 1;
        describe_members(d, &self, r, self);
        close_block(&d->out);
    }
    return draft_close(&bodies);
}

outcome write_descriptions(FILE *to, const model *records, worklist *wanted, const char *header)
{
    outcome left = {0};
    bool *is_pooled = keep(calloc(records->count, sizeof *is_pooled));
    for (size_t i = 0; i < records->count; i++)
        if (!records->records[i]->in_system_header)
            note_pools(records->records[i], is_pooled);
    describer d = {.out.left = &left,
                   .wanted = wanted,
                   .names = keep(calloc(records->count, sizeof *d.names)),
                   .is_pooled = is_pooled,
                   .taken = scope_new(NULL)};
    const char *bodies = write_bodies(&d);
    draft all;
    draft_open(&all);
    for (size_t i = 0; i < wanted->count; i++)
        fprintf(all.stream, "FERRY_DECLARE(%s, %s);\n", name_of(&d, wanted->records[i]),
                wanted->records[i]->spelling);
    fputs(bodies, all.stream);
    write_draft(to, header, "ferry.h", draft_close(&all), left);
    scope_free(&d.taken);
    return left;
}
