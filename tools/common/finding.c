#include "common/finding.h"

#include "common/command.h"
#include "common/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = must(strdup(text));
    for (char *next = ascii; *next; next++)
        if (*next & 0x80)
            *next = '?';
    string = must(json_string(ascii));
    free(ascii);
    return string;
}

void json_report(FILE *to, json_t *report)
{
    json_dumpf(report, to, JSON_INDENT(2));
    fputc('\n', to);
    json_decref(report);
}

static void set_remark(json_t *remark, location where, const char *format, va_list arguments)
{
    char *message = format_list(format, arguments);
    json_object_set_new(remark, "message", json_text(message));
    free(message);
    if (where.file)
        json_object_set_new(remark, "file", json_text(where.file));
    if (where.line)
        json_object_set_new(remark, "line", json_integer(where.line));
    if (where.column)
        json_object_set_new(remark, "column", json_integer(where.column));
}

json_t *finding_new(severity level, const char *kind, location where, const char *format, ...)
{
    json_t *finding = must(json_pack("{ssss}", "severity",
                                     level == SEVERITY_ERROR ? "error" : "warning", "kind", kind));
    va_list arguments;
    va_start(arguments, format);
    set_remark(finding, where, format, arguments);
    va_end(arguments);
    json_object_set_new(finding, "notes", json_array());
    return finding;
}

void finding_note(json_t *finding, location where, const char *format, ...)
{
    json_t *note = must(json_object());
    va_list arguments;
    va_start(arguments, format);
    set_remark(note, where, format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(finding, "notes"), note);
}

const char *json_text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool finding_is_error(const json_t *finding)
{
    return strcmp(json_text_of(finding, "severity"), "error") == 0;
}

static void print_remark(FILE *to, const json_t *remark, style how, const char *label)
{
    const char *file = json_text_of(remark, "file");
    print_styled(to, STYLE_BOLD, file ? file : "ferry");
    static const char *const numbers[] = {"line", "column"};
    for (size_t i = 0; i < 2 && json_object_get(remark, numbers[i]); i++)
        fprintf(to, ":%" JSON_INTEGER_FORMAT,
                json_integer_value(json_object_get(remark, numbers[i])));
    fputs(": ", to);
    print_styled(to, how, label);
    print_styled(to, STYLE_PLAIN, json_text_of(remark, "message"));
}

void finding_print(FILE *to, const json_t *finding)
{
    if (finding_is_error(finding))
        print_remark(to, finding, STYLE_ERROR, "error: ");
    else
        print_remark(to, finding, STYLE_WARNING, "warning: ");
    fprintf(to, " [%s]\n", json_text_of(finding, "kind"));
    const json_t *notes = json_object_get(finding, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        print_remark(to, json_array_get(notes, i), STYLE_NOTE, "note: ");
        fputc('\n', to);
    }
}

void findings_print(FILE *to, const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++)
        finding_print(to, json_array_get(findings, i));
}
