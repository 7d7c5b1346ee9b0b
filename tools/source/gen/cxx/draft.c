/* Writes a describe() for each class that needs one, where argument-dependent lookup will find it.
 */
#include "source/gen/cxx/bodies.h"
#include "source/gen/guess.h"
#include "source/gen/text.h"

#include <stdlib.h>
#include <string.h>

/* How a function outside a class refers to it. */
typedef struct address {
    const char *opening, *closing; /* of its namespaces */
    const char *head, *arguments;  /* of a template: "template <class T>\n" and "T" */
    const char *name;              /* within those namespaces */
    const char *why_inside;        /* NULL, or why only a friend can describe it */
} address;

static enum CXChildVisitResult add_parameter(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    address *found = data;
    if (cursor.kind != CXCursor_TemplateTypeParameter &&
        cursor.kind != CXCursor_NonTypeTemplateParameter &&
        cursor.kind != CXCursor_TemplateTemplateParameter)
        return CXChildVisit_Continue;
    const char *written = kept(clang_getCursorPrettyPrinted(cursor, NULL));
    const char *value = strstr(written, " = "), *comma = *found->head ? ", " : "";
    if (!*spelling_of(cursor))
        found->why_inside = "has a parameter with no name";
    found->head = text("%s%s%.*s", found->head, comma,
                       (int)(value ? (size_t)(value - written) : strlen(written)), written);
    found->arguments = text("%s%s%s%s", found->arguments, comma, spelling_of(cursor),
                            strstr(written, "...") ? "..." : "");
    return CXChildVisit_Continue;
}

/* A function of the C library hides a class of its name, as index() does `struct index`. */
static const char *unhidden(const cxx_class *c, const char *name)
{
    const char *usr = kept(clang_getCursorUSR(c->cursor));
    if (!matches(usr, "^c:@[SU]@[a-z0-9]+$", NULL, 0))
        return name;
    return text("%s %s",
                c->record.is_union                     ? "union"
                : c->cursor.kind == CXCursor_ClassDecl ? "class"
                                                       : "struct",
                name);
}

static address address_of(const cxx_class *c)
{
    address found = {"", "", "", "", kept(clang_getCursorDisplayName(c->cursor)), NULL};
    if (c->cursor.kind == CXCursor_ClassTemplate) {
        clang_visitChildren(c->cursor, add_parameter, &found);
        found.name = text("%s<%s>", c->record.name, found.arguments);
        found.head = text("template <%s>\n", found.head);
    }
    bool is_deducible = c->cursor.kind != CXCursor_ClassTemplatePartialSpecialization;
    for (CXCursor inner = c->cursor, outer;
         clang_isDeclaration((outer = clang_getCursorSemanticParent(inner)).kind); inner = outer) {
        if (clang_getCXXAccessSpecifier(inner) > CX_CXXPublic)
            found.why_inside = "is not public";
        if (outer.kind == CXCursor_Namespace) {
            found.opening =
                text("%snamespace %s {\n%s", clang_Cursor_isInlineNamespace(outer) ? "inline " : "",
                     spelling_of(outer), found.opening);
            found.closing = text("%s}\n", found.closing);
        } else if (outer.kind != CXCursor_LinkageSpec && outer.kind != CXCursor_UnexposedDecl) {
            is_deducible &= clang_getCursorType(outer).kind == CXType_Record;
            found.name = text("%s::%s", kept(clang_getCursorDisplayName(outer)), found.name);
        }
    }
    if (!is_deducible)
        found.why_inside = "is only a part of a template";
    if (c->hides_pointers)
        found.why_inside = "has members that are not public";
    found.name = unhidden(c, found.name);
    return found;
}

static const char *body_of(const cxx_class *c, const bool *is_pooled, outcome *left)
{
    draft body;
    draft_open(&body);
    write_body(&(writer){.to = body.stream, .depth = 1, .left = left}, c, is_pooled);
    return draft_close(&body);
}

static void write_function(FILE *to, const char *start, const char *name, const char *body)
{
    if (*body)
        fprintf(to, "%s void describe(ferry::walk &w, %s &self)\n{\n%s}\n", start, name, body);
    else
        fprintf(to, "%s void describe(ferry::walk &, %s &) {} /* it holds no pointer */\n", start,
                name);
}

/* Leaves the namespaces of one address, and enters those of the next. */
static void move(FILE *to, address *from, address next)
{
    if (strcmp(from->opening, next.opening) != 0)
        fprintf(to, "%s%s%s%s", *from->closing ? "\n" : "", from->closing,
                *next.opening ? "\n" : "", next.opening);
    *from = next;
}

static void write_description(FILE *to, const cxx_class *c, address at, const char *body,
                              outcome *left)
{
    fputc('\n', to);
    if (!at.why_inside) {
        write_function(to, text("%sinline", at.head), at.name, body);
        return;
    }
    write_line(
        &(writer){.to = to, .left = left}, "#if 0",
        (mark){UNKNOWN, text("%s %s, so move this into it", c->record.spelling, at.why_inside)});
    write_function(to, "friend", c->record.name, body);
    fputs("#endif\n", to);
}

static void write_all_descriptions(FILE *to, const cxx_classes *all, outcome *left)
{
    bool *is_pooled = keep(calloc(all->count + 1, sizeof *is_pooled));
    for (size_t i = 0; i < all->count; i++)
        note_pools(&all->items[i]->record, is_pooled);
    const address global = {.opening = "", .closing = ""};
    address at = global;
    for (size_t i = 0; i < all->count; i++) {
        const cxx_class *c = all->items[i];
        if (!c->record.name || !c->record.is_complete || c->obstacle || !needs_description(c))
            continue;
        move(to, &at, address_of(c));
        write_description(to, c, at, body_of(c, is_pooled, left), left);
    }
    move(to, &at, global);
}

static void write_summary(FILE *to, const cxx_classes *all, outcome *left)
{
    for (size_t i = 0; i < all->count; i++) {
        const cxx_class *c = all->items[i];
        if (!c->record.name || !c->record.is_complete)
            continue;
        if (c->is_described)
            fprintf(to, "// %s has a description already.\n", c->record.spelling);
        else if (c->obstacle)
            leave_record_out(&c->record, c->obstacle, left);
        else if (!needs_description(c))
            fprintf(to, "// %s needs no description.\n", c->record.spelling);
        if (c->obstacle && !c->is_described)
            fprintf(to, "// %s is left out: %s.\n", c->record.spelling, c->obstacle);
        if (c->record.has_vtable && !c->obstacle && !clang_CXXRecord_isAbstract(c->cursor))
            fprintf(
                to,
                "// %s has virtual functions: list it in a FERRY_DERIVED beside your kernels.\n",
                c->record.spelling);
    }
    const char *name = NULL;
    const json_t *unused = NULL;
    json_object_foreach(all->plain_data, name, unused)
        fprintf(to, "template <> inline constexpr bool ferry::plain_data<%s> = true;\n", name);
}

/* A function that sends each class, so that the compiler judges what the draft says of it. */
static const char *trial_of(const cxx_classes *all)
{
    draft code;
    draft_open(&code);
    for (size_t i = 0; i < all->count; i++) {
        const cxx_class *c = all->items[i];
        if (!c->record.name || !c->record.is_complete || c->is_template)
            continue;
        const address at = address_of(c);
        if (!at.why_inside || c->hides_pointers)
            fprintf(code.stream,
                    "%svoid ferry_trial(ferry::device &d, %s &x) { (void)ferry::send(d, x); }\n%s",
                    at.opening, at.name, at.closing);
    }
    return draft_close(&code);
}

static bool compiles(const source *header, const char *code)
{
    source trial = *header;
    trial.language = source_language(header);
    trial.path = "the draft";
    trial.text = code;
    trial.bodies = true;
    json_t *errors = must(json_array());
    unit *parsed = unit_parse(&trial, errors);
    const bool is_sound = parsed != NULL;
    findings_print(stderr, errors);
    json_decref(errors);
    unit_free(parsed);
    return is_sound;
}

outcome write_cxx_descriptions(FILE *to, const source *header, const unit *parsed,
                               const char *const *names)
{
    outcome left = {0};
    cxx_classes all = classes_read(parsed, header->path, names);
    draft body, whole;
    draft_open(&body);
    write_summary(body.stream, &all, &left);
    write_all_descriptions(body.stream, &all, &left);
    draft_open(&whole);
    write_draft(whole.stream, header->path, "ferry.hpp", draft_close(&body), left);
    const char *code = draft_close(&whole);
    fputs(code, to);
    left.is_rejected = is_ready(left) && !compiles(header, text("%s%s", code, trial_of(&all)));
    classes_free(&all);
    return left;
}
