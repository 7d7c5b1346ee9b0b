/* The host's end of an asynchronous copy belongs to the copy until something waits for it. */
#include "source/lint/flow/flow.h"

#include <string.h>

static const char *how_to_wait(const transfer *copy)
{
    return is_opencl(copy->made->known)
               ? "call clFinish or clWaitForEvents first, or make the copy blocking with CL_TRUE"
           : strncmp(copy->made->name, "cuda", 4) == 0
               ? "call cudaStreamSynchronize on its stream first"
               : "call cuStreamSynchronize on its stream first";
}

/* A read at an unknown index is taken to be of a copy only if that may be to the whole block. */
static bool covers(const transfer *copy, value read)
{
    const value start = copy->host.pointer, bytes = call_bytes(copy->made);
    if (start.block != read.block)
        return false;
    if (number_equals(start.amount, read.amount))
        return true;
    if (!is_constant(start.amount))
        return false;
    if (is_known(bytes) && is_constant(read.amount))
        return may_overlap(start.amount, bytes.amount.addend, read.amount.addend, 1);
    return number_is(start.amount, 0) && read.block->has_size && bytes.is == VALUE_NUMBER &&
           number_equals(bytes.amount, read.block->size);
}

static void see_read(subject *file, const event *seen)
{
    if (seen->is != EVENT_USE || seen->by != USER_HOST_READ)
        return;
    transfer *copy = transfers_in_flight(seen);
    while (copy && !(copy->host.is_destination && covers(copy, seen->pointer)))
        copy = copy->earlier;
    const block *target = seen->pointer.block;
    if (!copy || is_device_only(target->kind) || copy->is_reported)
        return;
    copy->is_reported = true;
    json_t *finding = flow_error(file, &used_while_in_flight_rule, seen, copy->made->at,
                                 "$ is read before the copy into it is known to be done");
    lint_note(finding, copy->made->at.cursor, "%s starts the copy here, and need not wait",
              copy->made->name);
    if (!is_opencl(copy->made->known) && is_surely_pageable(file, target))
        lint_soften(finding,
                    "a copy to pageable memory blocks in practice, but CUDA does not promise it");
    lint_note(finding, clang_getNullCursor(), "%s", how_to_wait(copy));
}

const rule used_while_in_flight_rule = {
    .kind = "used-while-in-flight",
    .summary = "The destination of an asynchronous copy is read with no wait between.",
    .see_event = see_read};

/* CUDA's own frees wait, and it has done with pageable memory by the time that a copy returns. */
static void see_free(subject *file, const event *seen)
{
    if (seen->is != EVENT_RELEASE || !is_pageable(seen->frees))
        return;
    const transfer *copy = transfers_in_flight(seen);
    while (copy &&
           !(is_opencl(copy->made->known) && copy->host.pointer.block == seen->pointer.block))
        copy = copy->earlier;
    if (!copy)
        return;
    const event at_end = about(seen, copy->host.expression);
    json_t *finding = flow_error(file, &freed_while_in_flight_rule, &at_end, copy->made->at,
                                 "$ is freed before the copy that uses it is known to be done");
    lint_note(finding, copy->made->at.cursor, "%s starts the copy here, and need not wait",
              copy->made->name);
    lint_note(finding, clang_getNullCursor(), "%s", how_to_wait(copy));
}

const rule freed_while_in_flight_rule = {
    .kind = "freed-while-in-flight",
    .summary = "Host memory is freed while an OpenCL copy may still use it.",
    .see_event = see_free};
