/* A size in bytes that is really a number of elements, or that overflowed an int on the way. */
#include "source/lint/classes.h"
#include "source/lint/flow/flow.h"
#include "source/lint/syntax.h"

#include <stdlib.h>

static const char count_names[] =
    "@([nNmMwWhH]|n[xyz]|N[XYZ]|@(n|N|num|NUM)@(_|[A-Z])*|num*|*@([cC]"
    "ount|COUNT|[eE]lem?(ent)s|ELEMENTS)|"
    "?(n)@(rows|cols|columns)|width|height|len?(gth))";
static const char byte_names[] = "*@([bB]yte|BYTE|[sS]ize|SIZE|[cC]har|[pP]itch)*";

/* 0 for bytes and void, and where the type does not tell. */
static long long element_size(CXCursor pointer)
{
    const long long size =
        clang_Type_getSizeOf(element_type(target_type(plain_type(strip_casts(pointer)))));
    return size > 1 ? size : 0;
}

/* A product of things that are named as counts. A size_t of bytes is often `count` or `length`. */
static bool is_named_count(CXCursor size, unsigned depth)
{
    size = strip_casts(size);
    if (clang_getCursorBinaryOperatorKind(size) == CXBinaryOperator_Mul)
        return depth < 4 && is_named_count(child_at(size, 0), depth + 1) &&
               is_named_count(last_child(size), depth + 1);
    if (clang_getCursorBinaryOperatorKind(size) == CXBinaryOperator_Shl)
        return false;
    if (size.kind == CXCursor_CallExpr)
        return is_spelled(size, "size") &&
               clang_Type_getSizeOf(clang_Type_getTemplateArgumentAsType(
                   plain_type(strip_implicit(operand_of(child_at(size, 0)))), 0)) > 1;
    char *text = text_of(size);
    const bool is_count =
        matches_pattern(text, count_names) && !matches_pattern(text, byte_names) &&
        !(matches_pattern(text, "@(count|len*)") && clang_Type_getSizeOf(plain_type(size)) > 4);
    free(text);
    return is_count;
}

/* A number that is written out, or that is named as bytes. */
static bool is_plainly_bytes(CXCursor size)
{
    size = strip_casts(size);
    char *text = text_of(size);
    const bool found = matches_pattern(text, "*@([bB]yte|BYTE)*") ||
                       (size.kind == CXCursor_IntegerLiteral &&
                        !matches_pattern(text, "[a-zA-Z_]*([a-zA-Z0-9_])"));
    free(text);
    return found;
}

static void report_count(subject *file, const event *seen, long long element, const block *proof,
                         bool is_certain)
{
    const event at_size = about(seen, call_argument(seen->made, 's'));
    json_t *finding =
        flow_error(file, &count_as_bytes_rule, &at_size, seen->at,
                   "%s needs a size in bytes, but $ %s a number of elements, of %lld bytes each",
                   seen->made->name, is_certain ? "is" : "seems to be", element);
    if (proof)
        lint_note(finding, proof->origin.cursor, "the memory has that many elements");
    if (!is_certain)
        lint_soften(finding, NULL);
    lint_note(finding, clang_getNullCursor(),
              "multiply it by the size of one, as in 'count * sizeof *pointer'");
}

static bool may_be_count(const call *made)
{
    const value size = call_value(made, 's');
    return is_gpu_api(made->known) && size.is == VALUE_NUMBER &&
           !(size.marks & (MARK_SIZEOF | MARK_PITCH)) &&
           !is_plainly_bytes(call_argument(made, 's'));
}

static void see_copy(subject *file, const event *seen)
{
    const number size = call_value(seen->made, 's').amount;
    long long element = 0;
    bool has_bytes = false;
    for (int i = 0; i < 2; i++) {
        const copy_end end = call_end(seen->made, i);
        const block *target = end.pointer.block;
        const long long each = element_size(end.expression);
        element = each ? each : element;
        const CXType item = target_type(plain_type(strip_casts(end.expression)));
        has_bytes |= item.kind == CXType_Void || clang_Type_getSizeOf(item) == 1;
        if (each && !is_constant(size) && end.pitch.is == VALUE_NUMBER &&
            number_equals(number_multiply(size, number_of(each)), end.pitch.amount)) {
            report_count(file, seen, each, NULL, true);
            return;
        }
        if (each && !number_is(size, each) && end.pointer.is == VALUE_POINTER && target->has_size &&
            number_is(end.pointer.amount, 0) &&
            number_equals(number_multiply(size, number_of(each)), target->size)) {
            report_count(file, seen, each, target,
                         !is_constant(size) || size.addend % each ||
                             is_named_count(call_argument(seen->made, 's'), 0));
            return;
        }
    }
    if (element && !has_bytes && is_named_count(call_argument(seen->made, 's'), 0))
        report_count(file, seen, element, NULL, false);
}

/* An allocation is judged last, since an overrun of it says more. */
static void see_count(subject *file, const event *seen)
{
    if (seen->is == EVENT_CALL && seen->made->known->does == ACTION_COPY &&
        may_be_count(seen->made))
        see_copy(file, seen);
    if (seen->is != EVENT_END || seen->pointer.block->is_overrun || !may_be_count(seen->made))
        return;
    const CXCursor out = address_operand(call_argument(seen->made, 'o'));
    const long long element =
        element_size(clang_Cursor_isNull(out) ? call_argument(seen->made, 'f') : out);
    if (element && is_named_count(call_argument(seen->made, 's'), 0))
        report_count(file, seen, element, NULL, false);
}

const rule count_as_bytes_rule = {
    .kind = "count-as-bytes",
    .summary = "A number of elements is given where a size in bytes is needed.",
    .see_event = see_count};

static void see_overflow(subject *file, const event *seen)
{
    if (seen->is != EVENT_CALL || !is_gpu_api(seen->made->known) ||
        seen->made->known->does != ACTION_ALLOCATE ||
        !(call_value(seen->made, 's').marks & MARK_OVERFLOW))
        return;
    const event at_size = about(seen, call_argument(seen->made, 's'));
    json_t *finding = flow_error(
        file, &size_overflow_rule, &at_size, seen->at,
        "%s is given the size $, which was worked out in an int that overflowed", seen->made->name);
    const site outer = outermost_site(seen->at);
    if (outer.frame != seen->at.frame)
        lint_note(finding, outer.cursor, "with the values of this call");
    lint_note(finding, clang_getNullCursor(), "cast the first factor to size_t");
}

const rule size_overflow_rule = {.kind = "size-overflow",
                                 .summary = "A size overflows an int before it becomes a size_t.",
                                 .see_event = see_overflow};
