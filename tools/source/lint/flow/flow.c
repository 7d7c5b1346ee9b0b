/* Starts the analysis of each function, and carries its events to the rules. */
#include "source/lint/flow/interpreter.h"

#include "common/command.h"
#include "source/lint/evidence.h"

#include <stdlib.h>
#include <string.h>

/* Loops are run more than once and helpers at each call, within a multiple of the function's size.
 */
enum { SPARE_STEPS = 8000, STEPS_FOR_EACH_CURSOR = 24 };

unsigned tick(flow *f)
{
    return ++f->clock;
}

site here(const flow *f, CXCursor cursor)
{
    return (site){cursor, f->frame};
}

/* A cursor that was left zero is made the null cursor. */
static CXCursor or_null(CXCursor cursor)
{
    return cursor.kind ? cursor : clang_getNullCursor();
}

void tell(flow *f, event seen)
{
    if (!f->now.is_reached)
        return;
    seen.flow = f;
    seen.expression = or_null(seen.expression);
    seen.member = or_null(seen.member);
    for (const rule *const *each = f->rules; *each; each++)
        if ((*each)->see_event)
            (*each)->see_event(f->file, &seen);
}

void tell_use(flow *f, CXCursor expression, value pointer, user by)
{
    if (pointer.is == VALUE_POINTER)
        tell(f, (event){.is = EVENT_USE,
                        .at = here(f, expression),
                        .expression = expression,
                        .pointer = pointer,
                        .by = by});
}

event about(const event *seen, CXCursor expression)
{
    event same = *seen;
    same.expression = expression;
    return same;
}

bool follows_failure(const event *seen)
{
    return seen->flow->now.failed_after != 0;
}

bool follows_test_of_pitch(const event *seen)
{
    return seen->flow->has_tested_pitch;
}

CXCursor event_function(const event *seen)
{
    const frame *outermost = seen->flow->frame;
    while (outermost->caller)
        outermost = outermost->caller;
    return outermost->definition;
}

transfer *transfers_in_flight(const event *seen)
{
    return seen->flow->now.in_flight;
}

bool is_surely_pageable(subject *file, const block *target)
{
    return is_pageable(target->kind) && !target->is_registered &&
           !(target->is_exposed && file_mentions(file, "HostRegister"));
}

static site call_of(site inner)
{
    return (site){inner.frame->call, inner.frame->caller};
}

/* The site, or the call that leads to it, in the innermost function that leads to both. */
static site lifted(site one, site other)
{
    while (one.frame != other.frame)
        if (one.frame->depth > other.frame->depth)
            one = call_of(one);
        else
            other = call_of(other);
    return one;
}

site outermost_site(site inner)
{
    while (inner.frame->caller)
        inner = call_of(inner);
    return inner;
}

static char *with_expression(const char *message, CXCursor expression)
{
    const char *sign = strchr(message, '$');
    if (!sign)
        return must(strdup(message));
    char *text = text_of(strip_casts(expression));
    char *whole = format_text("%.*s%s%s%s%s", (int)(sign - message), message, *text ? "'" : "",
                              *text ? text : "a pointer", *text ? "'" : "", sign + 1);
    free(text);
    return whole;
}

json_t *flow_error(subject *file, const rule *broken, const event *seen, site cause,
                   const char *format, ...)
{
    const site shown = lifted(seen->at, cause);
    va_list arguments;
    va_start(arguments, format);
    char *message = format_list(format, arguments);
    va_end(arguments);
    char *whole = with_expression(message, seen->expression);
    json_t *finding = lint_error(file, broken, shown.cursor, "%s", whole);
    if (shown.frame != seen->at.frame) {
        char *helper = name_of(seen->at.frame->definition);
        lint_note(finding, seen->at.cursor, "it happens here, in '%s'", helper);
        free(helper);
    }
    free(whole);
    free(message);
    return finding;
}

void note_origin(json_t *finding, const block *target)
{
    if (target->like == target)
        lint_note(finding, target->origin.cursor,
                  "all that this file puts there is allocated like this");
    else if (target->like)
        note_origin(finding, target->like);
    else if (target->allocation)
        lint_note(finding, target->origin.cursor, "allocated by %s", target->allocation->name);
    else if (target->is_whole)
        lint_note(finding, target->origin.cursor, "%s here",
                  clang_isDeclaration(target->origin.cursor.kind) ? "declared" : "made");
}

void note_freed(json_t *finding, const event *seen, site freed)
{
    lint_note(finding, freed.cursor, "it was freed here");
    const site outer = lifted(freed, seen->at);
    if (outer.frame != freed.frame)
        lint_note(finding, outer.cursor, "%s",
                  freed.frame->definition.kind == CXCursor_Destructor ? "when this object ended"
                                                                      : "within this call");
}

static long long pointer_size_of(const unit *parsed)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(parsed->tree);
    const int bits = clang_TargetInfo_getPointerWidth(target);
    clang_TargetInfo_dispose(target);
    return bits / 8;
}

static void follow(subject *file, const rule *const *rules, const function *root)
{
    frame outermost = {.call = clang_getNullCursor(), .definition = root->definition};
    flow f = {.file = file,
              .rules = rules,
              .pointer_size = pointer_size_of(file->parsed),
              .now = {.is_reached = true},
              .frame = &outermost,
              .most_steps = SPARE_STEPS + STEPS_FOR_EACH_CURSOR * root->size};
    outermost.self = foreign_block(&f, MEMORY_UNKNOWN, root->definition);
    outermost.self_type = plain_type(clang_getCursorSemanticParent(root->definition));
    outermost.result = foreign_block(&f, MEMORY_UNKNOWN, root->definition);
    run_function(&f, &outermost);
    check_uploads(&f);
    f.now.is_reached = true;
    for (block *each = f.latest_block; each; each = each->earlier)
        if (each->allocation)
            tell(&f, (event){.is = EVENT_END,
                             .at = each->origin,
                             .pointer = {.is = VALUE_POINTER, .block = each},
                             .made = each->allocation});
    arena_free(&f.memory);
}

/* A function that calls nothing of a GPU's may still use a global or a member that another set. */
void follow_functions(subject *file, const rule *const *rules)
{
    bool uses_gpu = false;
    for (const function *each = file->functions; each; each = each->next)
        uses_gpu |= (each->traits & TRAIT_USES_GPU) != 0;
    for (function *each = file->functions; each && uses_gpu; each = each->next)
        if (!each->is_broken && !is_device_code(each->definition) &&
            (clang_Location_isFromMainFile(clang_getCursorLocation(each->definition)) ||
             has_trait(file, each, TRAIT_USES_GPU)))
            follow(file, rules, each);
}
