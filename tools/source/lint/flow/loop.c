/* A loop's first round is run with all that is known. So are the next few, as long as they allocate
 * or free. The later rounds are run as one, on what holds for all the rounds. */
#include "source/lint/flow/interpreter.h"

#include "source/lint/constant.h"

enum { MOST_SINGLE_ROUNDS = 5, MOST_JOINT_ROUNDS = 3 };

/* Any may be the null cursor. */
typedef struct loop_parts {
    CXCursor start, variable, condition, step, body;
    value element; /* of a range: the place of the next one, if that is known */
} loop_parts;

static bool has_effect(CXCursor code)
{
    code = strip_implicit(code);
    const enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(code);
    return clang_getCursorBinaryOperatorKind(code) >= CXBinaryOperator_Assign ||
           (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec) ||
           (code.kind == CXCursor_CallExpr && plain_type(code).kind != CXType_Bool);
}

/* libclang leaves out the parts of a `for` that are empty, so the rest are told by their form. */
static loop_parts parts_of(CXCursor loop)
{
    const CXCursor none = clang_getNullCursor();
    loop_parts parts = {none, none, none, none, last_child(loop), unknown};
    if (loop.kind == CXCursor_DoStmt)
        return (loop_parts){none, none, parts.body, none, child_at(loop, 0), unknown};
    const bool is_full = !clang_Cursor_isNull(child_at(loop, 3));
    for (unsigned i = 0; !clang_Cursor_isNull(child_at(loop, i + 1)); i++) {
        const CXCursor child = child_at(loop, i);
        const bool is_assignment =
            clang_getCursorBinaryOperatorKind(child) == CXBinaryOperator_Assign;
        if (child.kind == CXCursor_VarDecl)
            parts.variable = child;
        else if (loop.kind == CXCursor_CXXForRangeStmt || child.kind == CXCursor_DeclStmt ||
                 (loop.kind == CXCursor_ForStmt && i == 0 && (is_full || is_assignment)))
            parts.start = child;
        else if (clang_Cursor_isNull(parts.condition) &&
                 (loop.kind == CXCursor_WhileStmt || is_full || !has_effect(child)))
            parts.condition = child;
        else
            parts.step = child;
    }
    return parts;
}

static CXType type_in_range(CXCursor variable)
{
    const CXType type = plain_type(variable);
    return is_reference(type) ? target_type(type) : type;
}

/* The elements of an array or a host vector are followed. The body may change any others. */
static value begin_range(flow *f, CXCursor range, CXCursor variable)
{
    const CXType type = plain_type(range), taken = type_in_range(variable);
    const bool is_vector = vector_memory(type) == MEMORY_HOST_VECTOR;
    const CXType item =
        is_vector ? clang_Type_getTemplateArgumentAsType(type, 0) : target_type(type);
    const value all =
        is_vector ? vector_elements(f, place_of(f, range), range) : place_of(f, range);
    if (size_of(item) > 0 && taken.kind != CXType_Invalid && item.kind != CXType_Bool &&
        !facts_of(f->file, item)->has_destructor &&
        clang_equalTypes(clang_getUnqualifiedType(item), clang_getUnqualifiedType(taken)))
        return all;
    expose(f, all);
    forget(f, all, unknown);
    return unknown;
}

static void take_element(flow *f, loop_parts *parts)
{
    const CXType type = type_in_range(parts->variable);
    const value element = parts->element;
    value place = element;
    if (element.is != VALUE_POINTER) {
        place = foreign_block(f, MEMORY_UNKNOWN, parts->variable);
    } else if (!is_reference(plain_type(parts->variable))) {
        place = new_object(f, parts->variable, type);
        if (type.kind == CXType_Record)
            copy_object(f, place, element, type, parts->start);
        else
            store(f, place, size_of(type), load(f, element, type, parts->variable));
    }
    bind_variable(f, parts->variable, place);
    parts->element =
        moved(element, number_multiply(number_unknown(tick(f)), number_of(size_of(type))));
}

static void test(flow *f, CXCursor loop, loop_parts *parts, jump *end)
{
    state fails = f->now;
    if (loop.kind == CXCursor_CXXForRangeStmt) {
        take_element(f, parts);
        f->now.path = tick(f);
    } else if (clang_Cursor_isNull(parts->condition)) {
        return;
    } else {
        run(f, parts->variable);
        fails = split(f, parts->condition);
    }
    const state holds = f->now;
    f->now = fails;
    go_to(f, &end->arrivals);
    f->now = holds;
}

static void run_round(flow *f, CXCursor loop, loop_parts *parts, jump *end)
{
    jump next = {.kept = f->cleanups, .first_id = f->ids};
    if (loop.kind != CXCursor_DoStmt)
        test(f, loop, parts, end);
    const fork_point start = fork_here(f);
    f->frame->continues = &next;
    run(f, parts->body);
    destroy_down_to(f, next.kept);
    meet(f, &next.arrivals, start);
    f->frame->continues = NULL;
    run(f, parts->step);
    if (loop.kind == CXCursor_DoStmt)
        test(f, loop, parts, end);
}

static void run_rounds(flow *f, CXCursor loop, loop_parts *parts, jump *end)
{
    state starts[MOST_SINGLE_ROUNDS];
    unsigned count = 0;
    for (bool goes_on = true; goes_on && f->now.is_reached;) {
        const unsigned allocations = f->allocation_count;
        const state before = starts[count++] = f->now;
        run_round(f, loop, parts, end);
        f->now.path = tick(f);
        goes_on =
            (f->allocation_count != allocations || f->now.latest_free != before.latest_free) &&
            (count == 1 || (count < MOST_SINGLE_ROUNDS && !end->arrivals.count));
    }
    while (count && f->now.is_reached)
        widen(f, starts[--count]);
    for (; count < MOST_JOINT_ROUNDS && f->now.is_reached; count++) {
        const state before = f->now;
        run_round(f, loop, parts, end);
        if (f->now.is_reached && !widen(f, before))
            break;
    }
}

void run_loop(flow *f, CXCursor loop)
{
    loop_parts parts = parts_of(loop);
    long long constant = 1;
    if (f->steps > f->most_steps && !(constant_integer(parts.condition, &constant) && !constant)) {
        pass_over(f, loop);
        return;
    }
    const cleanup *kept = f->cleanups;
    if (loop.kind == CXCursor_CXXForRangeStmt)
        parts.element = begin_range(f, parts.start, parts.variable);
    else
        run(f, parts.start);
    const fork_point start = fork_here(f);
    jump end = {.kept = f->cleanups, .first_id = f->ids}, *outer_end = f->frame->breaks,
         *outer_next = f->frame->continues;
    f->frame->breaks = &end;
    run_rounds(f, loop, &parts, &end);
    f->frame->breaks = outer_end;
    f->frame->continues = outer_next;
    f->now.is_reached = false;
    meet(f, &end.arrivals, start);
    destroy_down_to(f, kept);
}
