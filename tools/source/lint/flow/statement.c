/* Statements, but for loops. Chains of `else if` and of labels are walked with no recursion. */
#include "source/lint/flow/interpreter.h"

/* A switch. */
typedef struct choice {
    state start;
    value tested;
    bool is_decided, has_default; /* the first: a case has the tested value */
} choice;

static void depart(flow *f, meeting *to)
{
    f->departures += f->now.is_reached && !f->now.failed_after;
    go_to(f, to);
}

void end_path(flow *f)
{
    depart(f, &(meeting){0});
}

static void leave(flow *f, CXCursor statement, jump *to, value returned)
{
    const cleanup *all = f->cleanups;
    destroy_down_to(f, to->kept);
    f->cleanups = all;
    check_leaving(f, statement, to->first_id, returned);
    depart(f, &to->arrivals);
}

/* Runs what stands before the condition of an if or a switch, and gives the condition's index. */
static unsigned run_preamble(flow *f, CXCursor statement)
{
    for (unsigned i = 0;; i++) {
        const CXCursor child = child_at(statement, i);
        const bool is_assignment =
            clang_getCursorBinaryOperatorKind(child) == CXBinaryOperator_Assign &&
            plain_type(child_at(statement, i + 1)).kind == CXType_Bool &&
            !clang_Cursor_isNull(child_at(statement, i + 2));
        if (clang_Cursor_isNull(child) || (clang_isExpression(child.kind) && !is_assignment))
            return i;
        run(f, child);
    }
}

static void run_scope(flow *f, CXCursor statement)
{
    const cleanup *kept = f->cleanups;
    run(f, statement);
    destroy_down_to(f, kept);
}

static void run_if(flow *f, CXCursor statement)
{
    const fork_point start = fork_here(f);
    const cleanup *kept = f->cleanups;
    meeting end = {0};
    do {
        const unsigned condition = run_preamble(f, statement);
        const state other = split(f, child_at(statement, condition));
        run_scope(f, child_at(statement, condition + 1));
        statement = child_at(statement, condition + 2);
        go_to(f, &end);
        f->now = other;
    } while (statement.kind == CXCursor_IfStmt && f->cleanups == kept);
    run_scope(f, statement);
    meet(f, &end, start);
    destroy_down_to(f, kept);
}

/* Whether a label of the switch, which is not of a range, has the tested value. */
static bool selects(flow *f, CXCursor case_label)
{
    const state now = f->now;
    f->now = f->frame->choice->start;
    const value given = evaluate(f, child_at(case_label, 0));
    f->now = now;
    return !is_known(given) || !clang_Cursor_isNull(child_at(case_label, 2)) ||
           number_equals(given.amount, f->frame->choice->tested.amount);
}

static enum CXChildVisitResult find_case(CXCursor code, CXCursor parent, CXClientData data)
{
    (void)parent;
    flow *f = data;
    if (code.kind == CXCursor_CaseStmt && selects(f, code))
        return CXChildVisit_Break;
    return code.kind == CXCursor_SwitchStmt || clang_isExpression(code.kind) ? CXChildVisit_Continue
                                                                             : CXChildVisit_Recurse;
}

static void run_switch(flow *f, CXCursor statement)
{
    const cleanup *kept = f->cleanups;
    const value tested = evaluate(f, child_at(statement, run_preamble(f, statement)));
    const fork_point start = fork_here(f);
    choice current = {f->now, tested, false, false}, *outer_choice = f->frame->choice;
    jump end = {.kept = f->cleanups, .first_id = f->ids}, *outer_end = f->frame->breaks;
    f->frame->choice = &current;
    f->frame->breaks = &end;
    current.is_decided =
        is_known(tested) && clang_visitChildren(last_child(statement), find_case, f);
    current.start.may_leak |= (tested.marks & MARK_STATUS) != 0;
    f->now.is_reached = false;
    run(f, last_child(statement));
    f->frame->choice = outer_choice;
    f->frame->breaks = outer_end;
    go_to(f, &end.arrivals);
    if (!current.has_default && !current.is_decided) {
        f->now = current.start;
        f->now.may_leak = true; /* the cases may be all that there are */
    }
    meet(f, &end.arrivals, start);
    destroy_down_to(f, kept);
}

static meeting *arrivals_at(flow *f, CXCursor label_statement)
{
    /* A label's cursor differs by where it was found, but its location does not. */
    const uintptr_t tag = clang_getCursorLocation(label_statement).int_data;
    meeting *found = table_get(&f->frame->labels, f->frame->definition, tag);
    if (!found)
        table_set(&f->frame->labels, &f->memory, f->frame->definition, tag,
                  found = ARENA_NEW(&f->memory, meeting));
    return found;
}

/* A jump backwards ends its path, which leaves those that do not take it. */
static void run_goto(flow *f, CXCursor statement)
{
    for (const cleanup *each = f->cleanups; each; each = each->earlier)
        expose(f, each->place); /* it is not known which of them end */
    depart(f, arrivals_at(f, clang_getCursorReferenced(statement)));
}

static bool is_label(CXCursor statement)
{
    return statement.kind == CXCursor_LabelStmt || statement.kind == CXCursor_CaseStmt ||
           statement.kind == CXCursor_DefaultStmt;
}

static void arrive(flow *f, CXCursor at)
{
    choice *current = f->frame->choice;
    meeting cases = {0}, *arrivals = at.kind == CXCursor_LabelStmt ? arrivals_at(f, at) : &cases;
    if (at.kind != CXCursor_LabelStmt && current) {
        const bool is_default = at.kind == CXCursor_DefaultStmt;
        current->has_default |= is_default;
        if (is_default ? !current->is_decided : !is_known(current->tested) || selects(f, at)) {
            go_to(f, arrivals);
            f->now = current->start;
            f->now.path = tick(f);
        }
    }
    meet(f, arrivals, (fork_point){.departures = ~0U});
}

static void run_return(flow *f, CXCursor statement)
{
    frame *current = f->frame;
    const CXCursor given = operand_of(statement);
    const CXType type = clang_getCanonicalType(clang_getCursorResultType(current->definition));
    const cleanup *all = f->cleanups;
    value returned = unknown;
    if (type.kind == CXType_Record && !clang_Cursor_isNull(given)) {
        return_object(f, type, given);
    } else {
        returned = is_reference(type) ? place_of(f, given) : evaluate(f, given);
        if (current->caller)
            store(f, current->result, f->pointer_size, returned);
    }
    leave(f, statement, &current->returns, returned);
    f->cleanups = all;
}

/* Handlers are not followed. A failed call that throws is taken to end the program. */
void run_throw(flow *f, CXCursor expression)
{
    pass_over(f, operand_of(expression));
    if (f->frame->tries || f->now.failed_after)
        end_path(f);
    else
        leave(f, expression, &(jump){.kept = f->frame->returns.kept}, unknown);
}

static enum CXChildVisitResult run_child(CXCursor child, CXCursor parent, CXClientData f)
{
    (void)parent;
    run(f, child);
    return CXChildVisit_Continue;
}

/* GNU's ({ ... }) has the value of its last expression. */
value run_for_value(flow *f, CXCursor compound)
{
    const cleanup *kept = f->cleanups;
    value result = unknown;
    for (unsigned i = 0; !clang_Cursor_isNull(child_at(compound, i)); i++) {
        const CXCursor child = child_at(compound, i);
        if (clang_isExpression(child.kind) && clang_Cursor_isNull(child_at(compound, i + 1)))
            result = evaluate(f, child);
        else
            run(f, child);
    }
    destroy_down_to(f, kept);
    return result;
}

static void run_reached(flow *f, CXCursor statement)
{
    const cleanup *kept = f->cleanups;
    switch (statement.kind) {
    case CXCursor_IfStmt:
        run_if(f, statement);
        break;
    case CXCursor_SwitchStmt:
        run_switch(f, statement);
        break;
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        run_loop(f, statement);
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt: {
        jump *to = statement.kind == CXCursor_BreakStmt ? f->frame->breaks : f->frame->continues;
        if (to)
            leave(f, statement, to, unknown);
        break;
    }
    case CXCursor_GotoStmt:
        run_goto(f, statement);
        break;
    case CXCursor_ReturnStmt:
        run_return(f, statement);
        break;
    case CXCursor_DeclStmt:
        clang_visitChildren(statement, run_child, f);
        break;
    case CXCursor_CXXTryStmt: /* no call is taken to throw */
        f->frame->tries++;
        run(f, child_at(statement, 0));
        f->frame->tries--;
        break;
    case CXCursor_NullStmt:
        break;
    default:
        if (clang_isDeclaration(statement.kind)) {
            declare(f, statement);
        } else if (clang_isExpression(statement.kind)) {
            evaluate(f, statement);
            destroy_down_to(f, kept);
        } else if (statement.kind == CXCursor_UnexposedStmt &&
                   clang_Cursor_isNull(child_at(statement, 1))) {
            run(f, child_at(statement, 0)); /* under #pragma unroll, or an attribute */
        } else {
            pass_over(f, statement);
        }
    }
}

void run(flow *f, CXCursor statement)
{
    for (; is_label(statement); statement = last_child(statement))
        arrive(f, statement);
    if (clang_Cursor_isNull(statement) ||
        (!f->now.is_reached && statement.kind != CXCursor_CompoundStmt))
        return;
    if (f->depth >= MOST_DEPTH) {
        pass_over(f, statement);
        return;
    }
    f->steps++;
    f->depth++;
    if (statement.kind == CXCursor_CompoundStmt) {
        const cleanup *kept = f->cleanups;
        clang_visitChildren(statement, run_child, f);
        destroy_down_to(f, kept);
    } else {
        run_reached(f, statement);
    }
    f->depth--;
}
