/* An allocator stores an address through its first argument, and the customary cast to void **
 * stops the compiler from checking that there is a pointer there to store it in. clSetKernelArg
 * takes a void * too, and so accepts a cl_mem in place of its address. */
#include "source/lint/evidence.h"
#include "source/lint/flow/flow.h"
#include "source/lint/pointers.h"
#include "source/lint/syntax.h"

#include <stdlib.h>

static CXCursor mentioned_by(CXCursor cursor)
{
    return is_kind(cursor, CXCursor_DeclRefExpr) ? declaration_of(cursor) : clang_getNullCursor();
}

static bool is_first_mention(subject *file, CXCursor use)
{
    const CXCursor first = first_clue(file, mentioned_by, declaration_of(use));
    return clang_equalLocations(clang_getCursorLocation(first), clang_getCursorLocation(use));
}

/* A local pointer that is still null or unset points at nothing, whatever its type. */
static bool points_nowhere(subject *file, CXCursor given)
{
    const CXCursor declared = declaration_of(given);
    if (!is_pointer(given) || !is_kind(declared, CXCursor_VarDecl) || has_static_storage(declared))
        return false;
    return is_unset(strip_casts(initial_value(declared))) && is_first_mention(file, given);
}

static bool lacks_ampersand(subject *file, CXCursor given)
{
    if (is_driver_pointer(clang_getCursorType(given)) || points_nowhere(file, given))
        return true;
    if (!is_pointer(given) || can_hold_address(target_type(plain_type(given))))
        return false;
    /* Arithmetic on bytes is how a member is reached by its offset. */
    return !is_kind(given, CXCursor_BinaryOperator);
}

static void report_value(subject *file, CXCursor code, CXCursor given)
{
    char *callee = callee_name(code), *name = text_of(given);
    json_t *finding =
        lint_error(file, &not_a_pointer_variable_rule, given,
                   "%s is given the value of '%s' where it needs its address", callee, name);
    lint_note(finding, clang_getNullCursor(), "pass '&%s'", name);
    free(callee);
    free(name);
}

static void report_object(subject *file, CXCursor code, CXCursor object)
{
    char *callee = callee_name(code), *name = text_of(object);
    char *type = type_name(clang_getCursorType(object));
    json_t *finding = lint_error(file, &not_a_pointer_variable_rule, object,
                                 "%s stores an address in '%s', whose type '%s' is not a pointer",
                                 callee, name, type);
    lint_note(finding, clang_getNullCursor(), "%s",
              is_array(plain_type(object))
                  ? "declare a pointer in place of the array, and pass its address; a longer array "
                    "is no cure"
                  : "declare a pointer to receive the memory, and pass its address");
    free(callee);
    free(name);
    free(type);
}

static bool is_wrong_object(CXCursor object)
{
    return !is_pointer(object) && !can_hold_address(plain_type(object));
}

static bool is_handle(CXCursor given)
{
    return is_type_named(plain_type(given), "?(struct )_cl_@(mem|sampler) \\*?(const)");
}

/* A number that is cast to a pointer, and has no room for one. */
static bool is_small_integer(CXCursor given)
{
    const CXType type = plain_type(declaration_of(given));
    return is_integer(type) && !can_hold_address(type);
}

static void see_cursor(subject *file, CXCursor code, CXCursor parent)
{
    (void)parent;
    const CXCursor argument = is_call_to(code, "clSetKernelArg") ? strip_casts(argument_at(code, 3))
                                                                 : clang_getNullCursor();
    if (is_handle(argument) || is_small_integer(argument))
        report_value(file, code, argument);
    if (!is_allocator(code))
        return;
    const CXCursor given = strip_casts(argument_at(code, 0));
    const CXCursor object = address_operand(given);
    if (!clang_Cursor_isNull(object)) {
        if (is_wrong_object(object))
            report_object(file, code, object);
    } else if (lacks_ampersand(file, given)) {
        report_value(file, code, given);
    } else if (is_array(plain_type(given)) && is_wrong_object(given)) {
        report_object(file, code, given);
    }
}

/* A helper's void * hides the handle's type. */
static void see_event(subject *file, const event *seen)
{
    if (seen->is != EVENT_USE || !seen->made || seen->made->known->does != ACTION_SET_ARGUMENT ||
        seen->pointer.block->kind != MEMORY_BUFFER || is_handle(strip_casts(seen->expression)))
        return;
    json_t *finding =
        flow_error(file, &not_a_pointer_variable_rule, seen, seen->pointer.block->origin,
                   "%s is given a cl_mem in $, where it needs its address", seen->made->name);
    lint_note(finding, clang_getNullCursor(), "put an '&' before the cl_mem");
}

const rule not_a_pointer_variable_rule = {
    .kind = "not-a-pointer-variable",
    .summary = "A call is given something other than the address of a pointer or a cl_mem.",
    .see_cursor = see_cursor,
    .see_event = see_event,
};
