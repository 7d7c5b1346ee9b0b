/* Each end of a copy is on the side that the call says, and has room for it. */
#include "source/lint/classes.h"
#include "source/lint/evidence.h"
#include "source/lint/flow/flow.h"
#include "source/lint/pointers.h"
#include "source/lint/syntax.h"

static bool is_gpu_call(const event *seen)
{
    return seen->is == EVENT_CALL && is_gpu_api(seen->made->known);
}

static const char *end_name(const copy_end *end)
{
    return end->is_destination ? "destination" : "source";
}

static bool is_on_wrong_side(subject *file, const copy_end *end)
{
    const block *target = end->pointer.block;
    if (end->pointer.is != VALUE_POINTER || has_offload_pragmas(file))
        return false;
    return end->side == 'd' ? is_surely_pageable(file, target)
                            : end->side == 'h' &&
                                  (is_device_only(target->kind) || target->kind == MEMORY_BUFFER);
}

static void see_direction(subject *file, const event *seen)
{
    for (int i = 1; i >= 0 && is_gpu_call(seen); i--) {
        const copy_end end = call_end(seen->made, i);
        if (!is_on_wrong_side(file, &end))
            continue;
        const block *target = end.pointer.block;
        const event at_end = about(seen, end.expression);
        json_t *finding = flow_error(
            file, &copy_direction_rule, &at_end, target->origin,
            "%s takes its %s to be on the %s, but $ is %s", seen->made->name, end_name(&end),
            end.side == 'd' ? "device" : "host", memory_name(target->kind));
        note_origin(finding, target);
        lint_note(
            finding, clang_getNullCursor(), "%s",
            is_pointer(address_operand(end.expression)) && end.side == 'd'
                ? "pass the pointer itself, without the '&'"
                : "check the direction and the order of the arguments: the destination is first");
        return;
    }
}

const rule copy_direction_rule = {
    .kind = "copy-direction",
    .summary = "A copy is given a host address where it says device, or the reverse.",
    .see_event = see_direction};

/* From the end's start to the last byte that the call touches. */
static value extent_of(const call *made, const copy_end *end)
{
    value width = call_value(made, 's');
    const value rows = call_value(made, 'n');
    if (clang_Cursor_isNull(call_argument(made, 'n')))
        return width;
    if (rows.is != VALUE_NUMBER || end->pitch.is != VALUE_NUMBER)
        return rows.is == VALUE_NUMBER ? end->pitch : rows;
    if (number_equals(end->pitch.amount, width.amount))
        return call_bytes(made);
    width.amount = number_add(
        width.amount, number_multiply(end->pitch.amount, number_add(rows.amount, number_of(-1))));
    return width;
}

static const char *cure_for_overrun(CXCursor given)
{
    if (is_pointer(address_operand(given)))
        return "pass the pointer itself, without the '&'";
    if (is_container(plain_type(address_operand(given))))
        return "pass its data(), not the container's own address";
    if (target_type(plain_type(strip_casts(given))).kind == CXType_Pointer)
        return "it holds only pointers: if they lead to rows, copy each row by itself";
    return "check both sizes and the offset, which are in bytes, not elements";
}

static void report_overrun(subject *file, const event *seen, const copy_end *end, number bytes)
{
    block *target = end->pointer.block;
    const event at_end = about(seen, end->expression);
    json_t *finding =
        is_constant(bytes) && is_constant(end->pointer.amount)
            ? flow_error(file, &copy_out_of_bounds_rule, &at_end, target->origin,
                         "%s: the %s is %lld bytes at offset %lld, but $ has only %lld",
                         seen->made->name, end_name(end), bytes.addend, end->pointer.amount.addend,
                         target->size.addend)
            : flow_error(file, &copy_out_of_bounds_rule, &at_end, target->origin,
                         "%s: the %s runs past the end of $", seen->made->name, end_name(end));
    note_origin(finding, target);
    lint_note(finding, clang_getNullCursor(), "%s", cure_for_overrun(end->expression));
    target->is_overrun = true;
}

/* The host's end holds pointers to the elements, as &pointer and a table of rows do, but the size
 * is that of the elements. */
static bool is_one_link_short(const copy_end *end, const copy_end *other, value bytes)
{
    const CXType held = target_type(plain_type(strip_casts(end->expression)));
    const CXType wanted = target_type(plain_type(strip_casts(other->expression)));
    const block *target = end->pointer.block;
    if (is_constant(bytes.amount) || held.kind != CXType_Pointer || !is_number(target_type(held)) ||
        wanted.kind == CXType_Pointer || end->side == 'd' || end->side == 'y')
        return false;
    const bool is_variable = !clang_Cursor_isNull(declaration_of(address_operand(end->expression)));
    if (is_variable && is_number(wanted) && clang_Type_getSizeOf(wanted) > 1)
        return true;
    return (bytes.marks & MARK_SIZEOF) && bytes.amount.scale > 1 &&
           bytes.amount.scale == clang_Type_getSizeOf(target_type(held)) &&
           bytes.amount.scale < clang_Type_getSizeOf(held) &&
           !(target->has_size && number_equals(bytes.amount, target->size));
}

/* As in cudaMemcpy(&vector, numbers, ...). The other way is an upload of the container. */
static bool overwrites_container(const copy_end *end, const copy_end *other)
{
    return end->is_destination && is_container(plain_type(address_operand(end->expression))) &&
           is_number(target_type(plain_type(strip_casts(other->expression))));
}

static void see_bounds(subject *file, const event *seen)
{
    if (!is_gpu_call(seen))
        return;
    const copy_end ends[] = {call_end(seen->made, true), call_end(seen->made, false)};
    if (seen->made->known->does == ACTION_SET_ARGUMENT && ends[1].pointer.is == VALUE_POINTER &&
        ends[1].pointer.block->kind == MEMORY_BUFFER)
        return; /* it lacks its '&' */
    if (is_on_wrong_side(file, &ends[0]) || is_on_wrong_side(file, &ends[1]))
        return;
    for (const copy_end *end = ends; end < ends + 2; end++) {
        const block *target = end->pointer.block;
        const value bytes = extent_of(seen->made, end);
        if (end->pointer.is != VALUE_POINTER || bytes.is != VALUE_NUMBER ||
            number_is(bytes.amount, 0) || (end->side == 'y' && target->kind != MEMORY_SYMBOL))
            continue;
        if (is_one_link_short(end, &ends[end == ends], bytes) ||
            overwrites_container(end, &ends[end == ends]) ||
            (target->has_size && !target->has_pitch &&
             number_exceeds(number_add(end->pointer.amount, bytes.amount), target->size))) {
            report_overrun(file, seen, end, bytes.amount);
            return;
        }
    }
}

const rule copy_out_of_bounds_rule = {.kind = "copy-out-of-bounds",
                                      .summary =
                                          "A copy runs past the end of memory whose size is known.",
                                      .see_event = see_bounds};

/* A size or a pitch that does not come from the allocator's pitch is wrong beyond the first row. */
static bool ignores_pitch(const call *made, const copy_end *end)
{
    const call *allocation = end->pointer.block->allocation;
    const value width = call_value(allocation, 's'), rows = call_value(allocation, 'n');
    if (width.is != VALUE_NUMBER || rows.is != VALUE_NUMBER || number_is(rows.amount, 1))
        return false;
    if (!clang_Cursor_isNull(call_argument(made, 'n')))
        return end->pitch.is == VALUE_NUMBER && !(end->pitch.marks & MARK_PITCH) &&
               !number_is(call_value(made, 'n').amount, 1) &&
               (is_known(end->pitch) || number_equals(end->pitch.amount, width.amount));
    const value size = call_value(made, 's');
    return size.is == VALUE_NUMBER && !(size.marks & MARK_PITCH) &&
           (number_equals(size.amount, end->pointer.block->size) ||
            number_exceeds(size.amount, width.amount));
}

/* Memory with just the room for the rows is given the allocator's pitch. */
static bool borrows_pitch(const call *made, const copy_end *end)
{
    const block *target = end->pointer.block;
    const value bytes = call_bytes(made);
    return (end->pitch.marks & MARK_PITCH) && bytes.is == VALUE_NUMBER &&
           !(bytes.marks & MARK_PITCH) && !number_is(call_value(made, 'n').amount, 1) &&
           target->has_size && number_equals(bytes.amount, target->size);
}

/* No GPU so far aligns rows to more than this. */
static bool needs_no_padding(value width)
{
    enum { WIDEST_ALIGNMENT = 512 };
    return width.is == VALUE_NUMBER && width.amount.scale % WIDEST_ALIGNMENT == 0 &&
           width.amount.addend % WIDEST_ALIGNMENT == 0;
}

/* Otherwise it may reach the kernel by a way that was not followed. */
static bool is_pitch_private(const block *target)
{
    const value variable = call_value(target->allocation, 'P');
    return variable.is == VALUE_POINTER && !variable.block->is_exposed;
}

static void see_pitch(subject *file, const event *seen)
{
    static const char cure[] = "rows are as far apart as the pitch that the allocator gave: use "
                               "it, with cudaMemcpy2D for a copy";
    const block *target = seen->pointer.block;
    if (follows_test_of_pitch(seen))
        return;
    if (seen->is == EVENT_LAUNCH && seen->pointer.is == VALUE_POINTER && target->has_pitch &&
        !(seen->marks & MARK_PITCH) && !number_is(call_value(target->allocation, 'n').amount, 1) &&
        is_pitch_private(target)) {
        json_t *finding =
            flow_error(file, &pitch_ignored_rule, seen, target->origin,
                       "a kernel is given $, whose rows are padded, but not its pitch");
        note_origin(finding, target);
        lint_soften(finding, "that is right only if the kernel uses one row, or no rows at all");
        lint_note(finding, clang_getNullCursor(), "%s", cure);
    }
    for (int i = 0; i < 2 && is_gpu_call(seen); i++) {
        const copy_end end = call_end(seen->made, i);
        target = end.pointer.block;
        if (end.pointer.is != VALUE_POINTER ||
            !(target->has_pitch ? ignores_pitch : borrows_pitch)(seen->made, &end))
            continue;
        const event at_end = about(seen, end.expression);
        json_t *finding = flow_error(file, &pitch_ignored_rule, &at_end, target->origin,
                                     "%s treats $ as if its rows had %s", seen->made->name,
                                     target->has_pitch ? "no padding" : "the other end's padding");
        note_origin(finding, target);
        if (needs_no_padding(call_value(target->has_pitch ? target->allocation : seen->made, 's')))
            lint_soften(finding, "that works only because rows of this width are not padded");
        lint_note(finding, clang_getNullCursor(), "%s",
                  target->has_pitch ? cure : "its pitch is the width of a row, in bytes");
    }
}

const rule pitch_ignored_rule = {.kind = "pitch-ignored",
                                 .summary =
                                     "Memory from cudaMallocPitch is used without its pitch.",
                                 .see_event = see_pitch};
