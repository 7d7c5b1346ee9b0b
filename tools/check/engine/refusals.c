/* Calls that the driver has refused, for a reason that no other rule saw coming. */
#include "describe.h"
#include "engine.h"

#include <stdio.h>

enum { TEXT_SIZE = 200 };

/* ", given 64 bytes at 0x1000, which is host heap memory" */
static void put_arguments(char text[TEXT_SIZE], const refusal *failed, const char *noun)
{
    char size[48] = "";
    if (failed->size)
        snprintf(size, sizeof size, " %zu bytes%s", failed->size, failed->address ? " at" : "");
    if (failed->address)
        snprintf(text, TEXT_SIZE, ", given%s %#zx%s%s", size, (size_t)failed->address,
                 noun ? ", which is " : "", noun ? noun : "");
    else
        snprintf(text, TEXT_SIZE, "%s%s", *size ? ", given" : "", size);
}

static void explain(const refusal *failed)
{
    const stack_id here = stack_here();
    const fy_block *block = fy_block_live(fy_address(failed->address));
    const host_block host = block ? (host_block){0} : host_block_at(failed->address);
    const char *noun = block ? fy_block_noun(block) : NULL;
    if (host.kind != HOST_UNKNOWN)
        noun = fy_host_noun(host.kind);
    char arguments[TEXT_SIZE], code[32] = "";
    put_arguments(arguments, failed, noun);
    if (failed->code)
        snprintf(code, sizeof code, " with error %d", failed->code);

    /* A framework handles its own failures, or passes them on as its own errors. */
    const gravity how = failed->may_be_expected || stack_pool_name(here) ? AS_DOUBT : AS_ERROR;
    report *finding =
        report_begin(how, failed->kind ? failed->kind : "call-failed", here, "%s fails%s%s: %s",
                     failed->call, code, arguments, failed->cause);
    fy_describe_host(finding, host);
    fy_conclude(finding, block, failed->cure);
}

void note_refusal(const refusal *failed)
{
    if (report_made_in_call() || !fy_engine_enter())
        return;
    if (fy_check_size(failed->call, failed->size))
        explain(failed);
    fy_engine_leave();
}
