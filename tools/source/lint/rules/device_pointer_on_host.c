/* The host follows a pointer to memory that it cannot reach, or cannot reach just now. */
#include "source/lint/evidence.h"
#include "source/lint/flow/flow.h"
#include "source/lint/syntax.h"

static bool is_by_host(subject *file, const event *seen)
{
    return seen->is == EVENT_USE && (seen->by == USER_HOST_READ || seen->by == USER_HOST_WRITE) &&
           !is_pageable(seen->pointer.block->kind) && !has_offload_pragmas(file);
}

static const char *verb(const event *seen)
{
    return seen->by == USER_HOST_READ ? "reads" : "writes";
}

static void report_device(subject *file, const event *seen)
{
    const block *target = seen->pointer.block;
    const bool is_list = seen->made && seen->made->known->does == ACTION_LAUNCH;
    json_t *finding =
        is_list ? flow_error(file, &device_pointer_on_host_rule, seen, target->origin,
                             "%s reads an argument on the host, through a pointer to device memory",
                             seen->made->name)
                : flow_error(file, &device_pointer_on_host_rule, seen, target->origin,
                             "%s %s %s through $", seen->made ? seen->made->name : "the host",
                             verb(seen), memory_name(target->kind));
    note_origin(finding, target);
    lint_note(finding, clang_getNullCursor(), "%s",
              is_list ? "list the address of each argument, not its value"
              : !seen->made && is_pointer(seen->expression) &&
                      seen->expression.kind == CXCursor_UnexposedExpr
                  ? "an algorithm runs on the host when it is given raw pointers; with Thrust, "
                    "pass thrust::device first"
                  : "work on a copy in host memory, and move it with cudaMemcpy or its like");
}

/* The host has a variable of its own under the same name, which some programs use on purpose. */
static void report_symbol(subject *file, const event *seen)
{
    const block *target = seen->pointer.block;
    if (clang_isConstQualifiedType(plain_type(target->origin.cursor)))
        return;
    json_t *finding = flow_error(file, &device_pointer_on_host_rule, seen, target->origin,
                                 "the host %s $, but the variable is on the device", verb(seen));
    note_origin(finding, target);
    lint_soften(finding, "this reaches only a stand-in on the host, which kernels do not see");
    lint_note(finding, clang_getNullCursor(), "use cudaMemcpyToSymbol or cudaMemcpyFromSymbol");
}

static void see_device(subject *file, const event *seen)
{
    if (!is_by_host(file, seen))
        return;
    const bool sets_argument = seen->made && seen->made->known->does == ACTION_SET_ARGUMENT;
    if (is_device_only(seen->pointer.block->kind) ||
        (seen->pointer.block->kind == MEMORY_BUFFER && !sets_argument))
        report_device(file, seen);
    else if (seen->pointer.block->kind == MEMORY_SYMBOL)
        report_symbol(file, seen);
}

const rule device_pointer_on_host_rule = {.kind = "device-pointer-on-host",
                                          .summary =
                                              "The host reads or writes through a device pointer.",
                                          .see_event = see_device};

static void see_svm(subject *file, const event *seen)
{
    const block *target = seen->pointer.block;
    if (!is_by_host(file, seen) || !target->needs_map || target->is_exposed ||
        !is_unmapped(seen, target) || freed_at(seen, target))
        return;
    json_t *finding =
        flow_error(file, &svm_not_mapped_rule, seen, target->origin,
                   "the host %s coarse-grained SVM through $ while it is not mapped", verb(seen));
    note_origin(finding, target);
    lint_note(finding, clang_getNullCursor(),
              "call clEnqueueSVMMap first, and clEnqueueSVMUnmap after");
}

const rule svm_not_mapped_rule = {.kind = "svm-not-mapped",
                                  .summary = "The host uses coarse-grained SVM that is not mapped.",
                                  .see_event = see_svm};
