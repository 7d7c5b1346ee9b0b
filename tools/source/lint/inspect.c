#include "source/lint/inspect.h"

#include "common/command.h"
#include "source/damage.h"
#include "source/lint/evidence.h"
#include "source/lint/flow/flow.h"
#include "source/lint/functions.h"
#include "source/lint/silence.h"
#include "source/lint/syntax.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
const rule *const lint_rules[] = {
    &host_pointer_on_device_rule,
    &device_pointer_on_host_rule,
    &copy_direction_rule,
    &copy_out_of_bounds_rule,
    &count_as_bytes_rule,
    &sizeof_pointer_rule,
    &size_overflow_rule,
    &pitch_ignored_rule,
    &wrong_free_rule,
    &invalid_free_rule,
    &double_free_rule,
    &use_after_free_rule,
    &leak_rule,
    &used_while_in_flight_rule,
    &freed_while_in_flight_rule,
    &not_a_pointer_variable_rule,
    &pointer_truncated_rule,
    &invalid_symbol_rule,
    &host_pointer_flags_rule,
    &handle_in_struct_rule,
    &svm_not_mapped_rule,
    &layout_mismatch_rule,
    &undescribed_pointer_rule,
    NULL,
};
/* clang-format on */

json_t *lint_error(subject *file, const rule *broken, CXCursor at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_list(format, arguments);
    va_end(arguments);
    const location where = locate(clang_getCursorLocation(at));
    json_t *finding = finding_new(SEVERITY_ERROR, broken->kind, where, "%s", message);
    json_array_append_new(file->findings, finding);
    free((void *)where.file);
    free(message);
    return finding;
}

void lint_note(json_t *finding, CXCursor at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_list(format, arguments);
    va_end(arguments);
    const location where = locate(clang_getCursorLocation(at));
    finding_note(finding, where, "%s", message);
    free((void *)where.file);
    free(message);
}

void lint_soften(json_t *finding, const char *doubt)
{
    json_object_set_new(finding, "severity", json_string("warning"));
    if (doubt)
        finding_note(finding, NOWHERE, "%s", doubt);
}

static enum CXChildVisitResult show_to_rules(CXCursor cursor, CXCursor parent, CXClientData file)
{
    if (clang_isDeclaration(cursor.kind) && is_from_system(cursor))
        return CXChildVisit_Continue;
    for (const rule *const *each = lint_rules; *each; each++)
        if ((*each)->see_cursor)
            (*each)->see_cursor(file, cursor, parent);
    return CXChildVisit_Recurse;
}

/* One place may be met in several rounds of a loop, calls of a helper or instances of a template.
 * Its first error stands, or else its first warning. */
static void drop_repeats(json_t *findings)
{
    json_t *first = must(json_object());
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *each = json_array_get(findings, i);
        char *key = format_text("%s %s %lld %lld", json_text_of(each, "kind"),
                                json_text_of(each, "file") ? json_text_of(each, "file") : "",
                                (long long)json_integer_value(json_object_get(each, "line")),
                                (long long)json_integer_value(json_object_get(each, "column")));
        const json_t *earlier = json_object_get(first, key);
        if (!earlier || (finding_is_error(each) && !finding_is_error(earlier)))
            json_object_set_nocheck(first, key, each);
        free(key);
    }
    json_array_clear(findings);
    for (void *each = json_object_iter(first); each; each = json_object_iter_next(first, each))
        json_array_append(findings, json_object_iter_value(each));
    json_decref(first);
}

static void apply_rules(subject *file)
{
    find_functions(file);
    visit_file(file, show_to_rules, file);
    follow_functions(file, lint_rules);
    drop_repeats(file->findings);
    for (const rule *const *each = lint_rules; *each; each++)
        if ((*each)->see_file)
            (*each)->see_file(file);
}

void lint_inspect(const source *from, json_t *findings)
{
    source as_parsed = *from;
    as_parsed.bodies = true;
    unit *parsed = unit_parse_in_any_language(&as_parsed, findings);
    if (!parsed)
        return;
    subject file = {.from = &as_parsed, .parsed = parsed, .findings = must(json_array())};
    apply_rules(&file);
    drop_findings_in_damaged_functions(parsed, file.findings);
    for (size_t i = 0; i < json_array_size(file.findings); i++)
        if (!is_silenced(parsed, json_array_get(file.findings, i)))
            json_array_append(findings, json_array_get(file.findings, i));
    arena_free(&file.memory);
    json_decref(file.findings);
    unit_free(parsed);
}
