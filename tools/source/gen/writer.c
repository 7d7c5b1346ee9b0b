#include "source/gen/writer.h"

#include "source/gen/text.h"

#include <inttypes.h>
#include <string.h>

void write_line(writer *w, const char *code, mark how)
{
    static const char *const labels[] = {
        [LIKELY] = "likely", [WEAK] = "REVIEW", [UNKNOWN] = "TODO"};
    fprintf(w->to, "%*s%s", 4 * w->depth, "", code);
    if (how.certainty != CERTAIN)
        fprintf(w->to, "%s/* %s: %s */", *code ? " " : "", labels[how.certainty], how.reason);
    fputc('\n', w->to);
    w->left->to_review += how.certainty == WEAK;
    w->left->to_do += how.certainty == UNKNOWN;
}

void open_block(writer *w, const char *head, mark how)
{
    write_line(w, text("%s {", head), how);
    w->depth++;
}

void close_block(writer *w)
{
    w->depth--;
    write_line(w, "}", UNMARKED);
}

const char *operand(const char *expression)
{
    return strchr(expression, ' ') ? text("(%s)", expression) : expression;
}

const char *open_loop(writer *w, const char *length, const char *guard)
{
    const char *i = w->loops < 3 ? text("%c", 'i' + w->loops) : text("i%d", w->loops);
    const bool is_number = matches(length, "^[0-9]+$", NULL, 0);
    open_block(w,
               text("for (int64_t %s = 0; %s%s < %s%s; %s++)", i,
                    guard ? text("%s && ", guard) : "", i, is_number ? "" : "(int64_t)",
                    operand(length), i),
               UNMARKED);
    w->loops++;
    return i;
}

void close_loop(writer *w)
{
    w->loops--;
    close_block(w);
}

void write_draft(FILE *to, const char *header, const char *library, const char *body, outcome left)
{
    if (strpbrk(header, "\"\r\n"))
        give_up("a path with a quotation mark or a line break cannot stand in an #include");
    const char *guard = text("FERRY_TYPES_%016" PRIX64, fingerprint(body));
    fprintf(to,
            "/* First written by `ferry gen`, and yours to edit. */\n#ifndef %s\n#define %s\n\n",
            guard, guard);
    if (left.to_review || left.to_do)
        fputs("#error \"ferry gen: see to each line that is marked in capitals, then remove this "
              "one\"\n\n",
              to);
    fprintf(to, "#include \"%s\"\n\n#include <%s>\n\n%s\n#endif\n", header, library, body);
}
