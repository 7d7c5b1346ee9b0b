/* Calls, and the way into the program's own functions. */
#include "source/lint/flow/interpreter.h"

enum { MOST_FRAMES = 6 };

/* Null for a call through a pointer, or one that depends on a template's arguments. */
static CXCursor callee_of(CXCursor expression)
{
    const CXCursor callee = clang_getCursorReferenced(expression);
    return is_function(callee) ? callee : clang_getNullCursor();
}

bool returns_reference(CXCursor expression)
{
    return is_reference(clang_getCursorResultType(callee_of(expression)));
}

static bool can_follow(const flow *f, const function *called)
{
    if (!called || called->is_broken || f->frame->depth == MOST_FRAMES ||
        f->steps + called->size > f->most_steps)
        return false;
    for (const frame *each = f->frame; each; each = each->caller)
        if (clang_equalCursors(each->definition, called->definition))
            return false;
    return true;
}

static frame *new_frame(flow *f, const function *called, CXCursor at, value self)
{
    frame *added = ARENA_NEW(&f->memory, frame);
    *added = (frame){.caller = f->frame,
                     .call = at,
                     .definition = called->definition,
                     .depth = f->frame->depth + 1,
                     .self = self,
                     .self_type = plain_type(clang_getCursorSemanticParent(called->definition))};
    return added;
}

/* The analysed function's parameters hold unknown values, which are named before any branch. */
static enum CXChildVisitResult receive(CXCursor parameter, CXCursor parent, CXClientData data)
{
    (void)parent;
    flow *f = data;
    const CXType type = plain_type(parameter);
    if (parameter.kind != CXCursor_ParmDecl)
        return CXChildVisit_Continue;
    if (is_reference(type) || type.kind == CXType_Unexposed) {
        bind_variable(f, parameter, foreign_block(f, MEMORY_UNKNOWN, parameter));
        return CXChildVisit_Continue;
    }
    const value place = new_object(f, parameter, type);
    place.block->is_blank = false;
    place.block->has_size &= !is_array(type);
    load(f, place, type, parameter);
    bind_variable(f, parameter, place);
    return CXChildVisit_Continue;
}

/* A callee's branches say nothing of the caller's, so it has a path of its own. */
void run_function(flow *f, frame *called)
{
    const fork_point start = fork_here(f);
    frame *caller = f->frame;
    f->frame = called;
    f->now.path = tick(f);
    called->returns.kept = f->cleanups;
    if (!called->caller)
        clang_visitChildren(called->definition, receive, f);
    if (called->definition.kind == CXCursor_Constructor)
        initialise_members(f, called->self, called->self_type, called->definition);
    run(f, last_child(called->definition));
    if (clang_getCursorResultType(called->definition).kind == CXType_Void ||
        is_spelled(called->definition, "main"))
        check_leaving(f, clang_getNullCursor(), 0, unknown);
    meet(f, &called->returns.arrivals, (fork_point){.departures = ~0U});
    called->has_returned = called->caller != NULL;
    f->frame = caller;
    f->now.path = start.path;
    f->departures = start.departures;
}

void call_method(flow *f, CXCursor method, value self, CXType type, CXCursor at)
{
    const function *called = function_of(f->file, method);
    if (!can_follow(f, called)) {
        expose(f, self);
        run_unknown_code(f);
        return;
    }
    frame *inner = new_frame(f, called, at, self);
    inner->self_type = type;
    run_function(f, inner);
}

static void pass_argument(flow *f, frame *inner, CXCursor parameter, CXCursor argument)
{
    const CXType type = plain_type(parameter);
    const value place = is_reference(type) ? place_of(f, argument) : new_object(f, parameter, type);
    if (!is_reference(type))
        place.block->origin.frame = inner;
    if (is_array(type)) {
        place.block->has_size = false;
        store(f, place, f->pointer_size, evaluate(f, argument));
    } else if (!is_reference(type)) {
        initialise(f, place, type, argument);
        destroy_later(f, place, type, argument);
    }
    frame *outer = f->frame;
    f->frame = inner;
    bind_variable(f, parameter, place);
    f->frame = outer;
}

static value follow_call(flow *f, const function *called, CXCursor expression, value self,
                         unsigned first_argument, value result)
{
    frame *inner = new_frame(f, called, expression, self);
    const int count = clang_Cursor_getNumArguments(called->definition);
    for (unsigned i = 0; (int)i < count; i++)
        pass_argument(f, inner, clang_Cursor_getArgument(called->definition, i),
                      argument_at(expression, first_argument + i));
    for (int i = (int)first_argument + count; i < clang_Cursor_getNumArguments(expression); i++)
        expose(f, evaluate(f, argument_at(expression, (unsigned)i)));
    if (result.is != VALUE_POINTER) {
        result = new_block(f, MEMORY_STACK, expression);
        result.block->origin.frame = inner;
    }
    inner->result = result;
    run_function(f, inner);
    const bool is_struct =
        plain_type(expression).kind == CXType_Record && !returns_reference(expression);
    return is_struct ? result : held_at(f, result);
}

/* What the compiler writes itself. */
static void call_defaulted(flow *f, CXCursor expression, value self, unsigned first_argument)
{
    const CXCursor callee = callee_of(expression), given = argument_at(expression, first_argument);
    const CXType type = plain_type(clang_getCursorSemanticParent(callee));
    if (callee.kind == CXCursor_Constructor && clang_Cursor_isNull(given)) {
        initialise_members(f, self, type, clang_getNullCursor());
    } else if (callee.kind == CXCursor_Constructor || is_spelled(callee, "operator=")) {
        const value original = place_of(f, given);
        tell_use(f, first_argument ? argument_at(expression, 0) : expression, self,
                 USER_HOST_WRITE);
        copy_object(f, self, original, type, given);
    } else {
        call_unknown(f, expression, self, first_argument);
    }
}

/* An operator has its object as its first argument. */
static value object_of(flow *f, CXCursor expression, unsigned *first_argument)
{
    const CXCursor callee = callee_of(expression);
    if ((callee.kind != CXCursor_CXXMethod && callee.kind != CXCursor_ConversionFunction) ||
        clang_CXXMethod_isStatic(callee))
        return unknown;
    const CXCursor access = strip_implicit(child_at(expression, 0));
    if (access.kind != CXCursor_MemberRefExpr ||
        !clang_equalCursors(clang_getCursorReferenced(access), callee)) {
        *first_argument = 1;
        return place_of(f, argument_at(expression, 0));
    }
    const CXCursor object = operand_of(access);
    return clang_Cursor_isNull(object) ? self_pointer(f, access)
           : is_pointer(object)        ? evaluate(f, object)
                                       : place_of(f, object);
}

value evaluate_call(flow *f, CXCursor expression, value result)
{
    if (is_launch(expression)) {
        launch(f, expression);
        return status_of(f, expression);
    }
    const api *known = api_of(expression);
    if (known)
        return call_api(f, known, expression);
    const CXCursor callee = callee_of(expression);
    if (clang_Cursor_isNull(callee)) {
        forget(f, result, unknown);
        pass_over(f, expression);
        return unknown;
    }
    unsigned first_argument = 0;
    const value self =
        callee.kind == CXCursor_Constructor ? result : object_of(f, expression, &first_argument);
    const function *called = function_of(f->file, callee);
    if (!clang_Cursor_isDynamicCall(expression) && can_follow(f, called))
        return follow_call(f, called, expression, self, first_argument, result);
    if (call_library(f, expression, self, &result))
        return result;
    if (clang_CXXMethod_isDefaulted(callee)) {
        call_defaulted(f, expression, self, first_argument);
        return self;
    }
    forget(f, result, number_value(number_of(size_of(plain_type(expression)))));
    call_unknown(f, expression, self, first_argument);
    return status_of(f, expression);
}
