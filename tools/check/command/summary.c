#include "check/command/summary.h"

#include "common/finding.h"
#include "common/terminal.h"

#include <string.h>

static void print_lines(FILE *to, const json_t *lines, style how, const char *label)
{
    for (size_t i = 0; i < json_array_size(lines); i++) {
        fputs("ferry: ", to);
        print_styled(to, how, label);
        print_styled(to, STYLE_PLAIN, json_string_value(json_array_get(lines, i)));
        fputc('\n', to);
    }
}

static void print_repeats(FILE *to, const json_t *finding)
{
    const char *file = json_text_of(finding, "file");
    print_styled(to, STYLE_BOLD, file ? file : "ferry");
    if (number_of(finding, "line"))
        fprintf(to, ":%" JSON_INTEGER_FORMAT, number_of(finding, "line"));
    print_styled(to, STYLE_PLAIN, ": ");
    print_styled(to, STYLE_NOTE, "note: ");
    fprintf(to, "this %s happened %" JSON_INTEGER_FORMAT " times", json_text_of(finding, "kind"),
            number_of(finding, "count"));
    fputc('\n', to);
}

static void print_count(FILE *to, json_int_t count, const char *noun, const char *after)
{
    fprintf(to, "%" JSON_INTEGER_FORMAT " %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

void summary_print_totals(FILE *to, const json_t *summary, const char *path)
{
    print_lines(to, json_object_get(summary, "not_checked"), STYLE_ERROR, "error: ");
    fputs("ferry: ", to);
    print_count(to, number_of(summary, "errors"), "error", " and ");
    print_count(to, number_of(summary, "warnings"), "warning", " in ");
    print_count(to, number_of(summary, "gpu_calls"), "GPU call", "");
    if (number_of(summary, "suppressed"))
        fprintf(to, ", %" JSON_INTEGER_FORMAT " suppressed", number_of(summary, "suppressed"));
    if (path) {
        fputs("; see ", to);
        print_styled(to, STYLE_PLAIN, path);
    }
    fputc('\n', to);
}

static void print_unchecked(FILE *to, json_t *unchecked)
{
    const char *what;
    json_t *times;
    json_object_foreach(unchecked, what, times)
    {
        fputs("ferry: ", to);
        print_styled(to, STYLE_NOTE, "note: ");
        fputs("not checked (", to);
        print_count(to, json_integer_value(times), "time", "): ");
        print_styled(to, STYLE_PLAIN, what);
        fputc('\n', to);
    }
}

void summary_print(FILE *to, const json_t *summary)
{
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        /* A leak's own message has its totals. */
        if (number_of(finding, "count") > 1 && strcmp(json_text_of(finding, "kind"), "leak") != 0)
            print_repeats(to, finding);
    }
    print_lines(to, json_object_get(summary, "notes"), STYLE_NOTE, "note: ");
    print_unchecked(to, json_object_get(summary, "unchecked"));
    summary_print_totals(to, summary, NULL);
}
