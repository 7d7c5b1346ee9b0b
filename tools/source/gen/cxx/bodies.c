#include "source/gen/cxx/bodies.h"

#include "source/gen/guess.h"
#include "source/gen/text.h"

typedef struct describer {
    writer *out;
    const bool *is_pooled;
} describer;

/* Whether w(member) will do, once every class that has a name has its description. */
static bool says_it_all(const cxx_type *t)
{
    if (!t)
        return true;
    if (t->shape == SHAPE_POINTER || t->shape == SHAPE_FOREIGN || t->plain.is_flexible)
        return false;
    if (t->shape != SHAPE_CLASS)
        return says_it_all(t->parts[0]) && says_it_all(t->parts[1]);
    const cxx_class *c = t->of;
    return c->record.is_complete &&
           (c->is_described || (!c->obstacle && (c->record.name || !needs_description(c))));
}

bool needs_description(const cxx_class *c)
{
    const record *r = &c->record;
    if (c->is_described || c->is_tiny || (!r->member_count && !r->has_bases && !c->obstacle))
        return false;
    for (size_t i = 0; i < r->member_count; i++)
        if (!says_it_all(cxx(r->members[i].type)))
            return true;
    return !c->is_aggregate || c->obstacle;
}

static void leave_out(describer *d, const char *path, const type *t)
{
    const char *reason = matches(t->spelling, "\\*/|/\\*", NULL, 0) ? "its type" : t->spelling;
    write_line(d->out, text("w.host_only(%s);", path),
               (mark){WEAK, text("ferry cannot send %s: can kernels do without it?", reason)});
}

static void describe_value(describer *d, const field *f, const char *path, const type *t,
                           count length);

static void describe_each(describer *d, const field *f, const char *path, const cxx_type *element,
                          const char *length, const char *guard)
{
    const char *i = open_loop(d->out, length, guard);
    describe_value(d, f, text("%s[%s]", path, i), &element->plain, count_of_row(f, i));
    close_loop(d->out);
}

static void describe_array(describer *d, const field *f, const char *path, const cxx_type *element,
                           guess g)
{
    const char *length = g.count.in_bytes
                             ? text("%s / sizeof %s[0]", operand(g.count.expression), path)
                             : g.count.expression;
    if (g.count.in_bytes && (!is_sized(&element->plain) || !element->holds_pointers)) {
        write_line(d->out, text("w.bytes(%s, %s);", path, g.count.expression), g.mark);
    } else if (says_it_all(element)) {
        write_line(d->out, text("w.many(%s, %s);", path, length), g.mark);
    } else {
        write_line(d->out, text("w.array(%s, %s);", path, length), g.mark);
        describe_each(d, f, path, element, length, path);
    }
}

static void describe_pointer(describer *d, const field *f, const char *path, const type *t,
                             count length)
{
    const cxx_type *target = cxx(t->element);
    guess g = cxx(t)->is_owner ? (guess){ROLE_ARRAY, length.mark, length}
                               : guess_pointer(f, t, length, d->is_pooled);
    const bool is_unsendable =
        target->shape == SHAPE_FOREIGN || (target->of && target->of->obstacle);
    if (g.role == ROLE_HANDLE)
        write_line(d->out, text("w.keep(%s);", path), g.mark);
    else if (g.role == ROLE_INSIDE)
        write_line(d->out, text("w.inside(%s);", path), g.mark);
    else if (g.role == ROLE_STRING)
        write_line(d->out, text("w.string(%s);", path), g.mark);
    else if (is_unsendable && !says_it_all(target))
        leave_out(d, path, t->element);
    else if (g.role == ROLE_ONE && says_it_all(target))
        write_line(d->out, text("w.one(%s);", path), g.mark);
    else
        describe_array(d, f, path, target,
                       g.role == ROLE_ONE ? (guess){ROLE_ARRAY, g.mark, {.expression = "1"}} : g);
}

/* `holder` is where the class itself stands. */
static void describe_members(describer *d, const field *holder, const record *r, field f)
{
    for (f.m = r->members; f.m < r->members + r->member_count; f.m++) {
        const type *t = f.m->type;
        if (!cxx(t)->holds_pointers)
            continue;
        if (r->is_union) {
            const condition in_use = guess_condition(holder, f.m);
            const char *test = text("%s == decltype(%s)::%s", in_use.tag, in_use.tag, in_use.value);
            open_block(d->out, text("if (%s)", in_use.mark.certainty == UNKNOWN ? BLANK : test),
                       in_use.mark);
        }
        if (is_anonymous(f.m))
            describe_members(d, &f, t->record, f);
        else
            describe_value(d, &f, text("%s%s", f.prefix, f.m->name), t,
                           t->element ? count_of(&f) : (count){0});
        if (r->is_union)
            close_block(d->out);
    }
}

/* A union's tag is usually outside it, so it is described where it is used. */
static bool is_described_in_place(const cxx_type *t)
{
    return t->of && t->of->record.is_complete && !t->of->obstacle && !t->of->is_described &&
           !t->of->hides_pointers && (!t->of->record.name || t->of->record.is_union);
}

static void describe_value(describer *d, const field *f, const char *path, const type *t,
                           count length)
{
    const cxx_type *held = cxx(t);
    if (held->shape == SHAPE_POINTER) {
        describe_pointer(d, f, path, t, length);
    } else if (is_described_in_place(held)) {
        describe_members(d, f, t->record, field_in(t->record, text("%s.", path)));
    } else if (says_it_all(held)) {
        write_line(d->out, text("w(%s);", path), UNMARKED);
    } else if (t->is_flexible && says_it_all(held->parts[0])) {
        write_line(d->out, text("w.include(%s, %s);", path, length.expression), length.mark);
    } else if (held->shape == SHAPE_VECTOR && held->parts[0]->shape != SHAPE_FOREIGN) {
        write_line(d->out, text("w.array(%s);", path), UNMARKED);
        describe_each(d, f, path, held->parts[0], text("%s.size()", path), NULL);
    } else if ((held->shape == SHAPE_ARRAY || held->shape == SHAPE_STD_ARRAY) && !t->is_flexible) {
        describe_each(d, f, path, held->parts[0], text("std::size(%s)", path), NULL);
    } else {
        leave_out(d, path, t);
    }
}

void write_body(writer *out, const cxx_class *c, const bool *is_pooled)
{
    describer d = {out, is_pooled};
    const record *r = &c->record;
    for (const member *base = r->bases; base < r->bases + r->base_count; base++) {
        const char *path = text("static_cast<%s &>(self)", base->name);
        if (says_it_all(cxx(base->type)))
            write_line(out, text("w(%s);", path), UNMARKED);
        else
            leave_out(&d, path, base->type);
    }
    const field self = field_in(r, "self.");
    describe_members(&d, &self, r, self);
}
