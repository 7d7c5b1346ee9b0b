/* Memory that only local variables pointed to is still allocated when the last of them is gone. */
#include "source/lint/flow/flow.h"
#include "source/lint/syntax.h"

static bool is_last_statement(CXCursor statement, CXCursor definition)
{
    return clang_Cursor_isNull(statement) ||
           clang_equalLocations(clang_getCursorLocation(statement),
                                clang_getCursorLocation(last_child(last_child(definition))));
}

static void see_event(subject *file, const event *seen)
{
    block *lost = seen->pointer.block;
    if (seen->is != EVENT_LOSS || !is_gpu_api(lost->allocation->known) ||
        lost->kind == MEMORY_UNKNOWN || lost->is_reported ||
        (lost->has_size && number_is(lost->size, 0)))
        return;
    const bool ends_program = seen->is_return && is_spelled(event_function(seen), "main");
    const bool is_failure =
        follows_failure(seen) || is_kind(seen->at.cursor, CXCursor_CXXThrowExpr);
    if (ends_program && (is_failure || !is_last_statement(seen->at.cursor, event_function(seen))))
        return;
    event allocated = *seen;
    allocated.at = outermost_site(lost->origin);
    json_t *finding =
        flow_error(file, &leak_rule, &allocated, allocated.at, "%s from %s is not freed",
                   memory_name(lost->kind), lost->allocation->name);
    lint_note(finding, seen->at.cursor, "%s",
              !seen->is_return ? "the last pointer to it is lost here"
              : clang_Cursor_isNull(seen->at.cursor)
                  ? "free it before the function ends"
                  : "the function ends here, and no pointer to it is left");
    if (ends_program)
        lint_soften(finding, "the program ends there, so little is lost");
    else if (is_failure)
        lint_soften(finding, "that happens only when something has failed");
    lost->is_reported = !is_failure;
}

const rule leak_rule = {
    .kind = "leak",
    .summary = "The last pointer to device or pinned memory is lost before it is freed.",
    .see_event = see_event};
