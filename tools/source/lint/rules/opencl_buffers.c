/* How an OpenCL buffer is made, and what may be put in one. */
#include "source/lint/classes.h"
#include "source/lint/flow/flow.h"
#include "source/lint/kernel_texts.h"
#include "source/lint/syntax.h"

#include <stdlib.h>

static void see_flags(subject *file, const event *seen)
{
    if (seen->is != EVENT_CALL || seen->made->known->kind != MEMORY_BUFFER ||
        !is_known(call_value(seen->made, 'm')))
        return;
    const bool takes_data =
        call_value(seen->made, 'm').amount.addend & (CL_USE_HOST_PTR | CL_COPY_HOST_PTR);
    const value data = call_value(seen->made, 'f');
    if (takes_data ? !is_known(data) : data.is != VALUE_POINTER)
        return;
    json_t *finding = flow_error(
        file, &host_pointer_flags_rule, seen, seen->at, "%s is given %s", seen->made->name,
        takes_data ? "a flag that needs a host pointer, and a null one"
                   : "a host pointer, but no flag that says what to do with it");
    lint_note(
        finding, clang_getNullCursor(),
        "pass a pointer together with CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, or neither");
}

const rule host_pointer_flags_rule = {.kind = "host-pointer-flags",
                                      .summary =
                                          "clCreateBuffer's flags and its host pointer disagree.",
                                      .see_event = see_flags};

static void see_handle(subject *file, const event *seen)
{
    const CXCursor member = seen->is == EVENT_CALL
                                ? facts_of(file, uploaded_type(seen->made))->handle
                                : clang_getNullCursor();
    if (clang_Cursor_isNull(member))
        return;
    char *name = name_of(member);
    json_t *finding =
        flow_error(file, &handle_in_struct_rule, seen, seen->at,
                   "%s takes the cl_mem '%s' to the device, where it is not an address",
                   seen->made->name, name);
    lint_note(finding, member, "the member is here");
    if (!kernel_reads_member(file, member))
        lint_soften(finding, "that is harmless only while no kernel uses the member");
    lint_note(
        finding, clang_getNullCursor(),
        "pass the buffer as an argument of its own, or send the whole structure with ferry_send");
    free(name);
}

const rule handle_in_struct_rule = {.kind = "handle-in-struct",
                                    .summary =
                                        "A struct that holds a cl_mem is copied to the device.",
                                    .see_event = see_handle};
