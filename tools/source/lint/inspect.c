#include "source/lint/inspect.h"

#include "common/command.h"
#include "source/damage.h"
#include "source/lint/evidence.h"
#include "source/lint/silence.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
const rule *const lint_rules[] = {
    &not_a_pointer_variable_rule,
    &pointer_truncated_rule,
    &sizeof_pointer_rule,
    &undescribed_pointer_rule,
    &layout_mismatch_rule,
    &used_while_in_flight_rule,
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

static enum CXChildVisitResult show_to_rules(CXCursor cursor, CXCursor parent, CXClientData file)
{
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    for (const rule *const *each = lint_rules; *each; each++)
        if ((*each)->see_cursor)
            (*each)->see_cursor(file, cursor, parent);
    return CXChildVisit_Recurse;
}

static void apply_rules(subject *file)
{
    clang_visitChildren(clang_getTranslationUnitCursor(file->parsed->tree), show_to_rules, file);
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
    subject file = {&as_parsed, parsed, must(json_array()), NULL};
    apply_rules(&file);
    drop_findings_in_damaged_functions(parsed, file.findings);
    for (size_t i = 0; i < json_array_size(file.findings); i++)
        if (!is_silenced(parsed, json_array_get(file.findings, i)))
            json_array_append(findings, json_array_get(file.findings, i));
    evidence_free(&file);
    json_decref(file.findings);
    unit_free(parsed);
}
