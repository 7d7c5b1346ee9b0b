/* On the host, a __device__ variable is only a name for the ...Symbol calls. They take nothing
 * else, and nothing else takes it. */
#include "source/lint/flow/flow.h"
#include "source/lint/syntax.h"

#include <string.h>

static void see_symbol_call(subject *file, const event *seen)
{
    const copy_end end = call_end(seen->made, seen->made->known->sides[0] == 'y');
    const value given = call_value(seen->made, end.is_destination ? 'T' : 'F');
    if (given.is != VALUE_POINTER || given.block->kind == MEMORY_UNKNOWN)
        return;
    const bool is_symbol = given.block->kind == MEMORY_SYMBOL;
    /* Outside CUDA's own language, the marks of a device variable are dropped. */
    if (is_symbol ? !is_constant(given.amount) || number_is(given.amount, 0)
                  : given.block->kind == MEMORY_STATIC &&
                        source_language(file->from) != LANGUAGE_CUDA_HOST)
        return;
    const event at_end = about(seen, end.expression);
    json_t *finding = flow_error(
        file, &invalid_symbol_rule, &at_end, given.block->origin,
        "%s is given $, which is not a __device__ or __constant__ variable", seen->made->name);
    if (clang_isDeclaration(given.block->origin.cursor.kind))
        note_origin(finding, given.block);
    lint_note(finding, clang_getNullCursor(), "%s",
              is_symbol ? "name the whole variable, and give the offset as an argument"
                        : "name the variable itself, with no '&' and no quotes; for memory from "
                          "cudaMalloc, use cudaMemcpy");
}

static void see_event(subject *file, const event *seen)
{
    const bool takes_symbol = seen->made && strchr(seen->made->known->sides, 'y');
    if (seen->is == EVENT_CALL && takes_symbol)
        see_symbol_call(file, seen);
    if (seen->is != EVENT_USE || seen->pointer.block->kind != MEMORY_SYMBOL || takes_symbol ||
        (seen->by != USER_CALL && seen->by != USER_KERNEL))
        return;
    json_t *finding =
        flow_error(file, &invalid_symbol_rule, seen, seen->pointer.block->origin,
                   "%s is given $, but the host does not have a device variable's address",
                   seen->by == USER_KERNEL ? "a kernel"
                   : seen->made            ? seen->made->name
                                           : "a library");
    note_origin(finding, seen->pointer.block);
    lint_note(finding, clang_getNullCursor(),
              "get it with cudaGetSymbolAddress, or copy with cudaMemcpyToSymbol or "
              "cudaMemcpyFromSymbol");
}

const rule invalid_symbol_rule = {.kind = "invalid-symbol",
                                  .summary = "A device variable's address is taken on the host, or "
                                             "a ...Symbol call gets no such variable.",
                                  .see_event = see_event};
