#include "describe.h"

#include <stdarg.h>
#include <stdio.h>

const char *fy_block_noun(const fy_block *block)
{
    static const char *const nouns[] = {[MEMORY_DEVICE] = "device memory",
                                        [MEMORY_PINNED] = "pinned host memory",
                                        [MEMORY_SHARED] = "shared memory"};
    if (block->made.start.object)
        return block->made.noun ? block->made.noun : "an object";
    return nouns[block->made.kind];
}

const char *fy_host_noun(host_kind kind)
{
    static const char *const nouns[] = {[HOST_UNKNOWN] = "host memory",
                                        [HOST_HEAP] = "host heap memory",
                                        [HOST_FREED] = "freed host memory",
                                        [HOST_STACK] = "host stack memory",
                                        [HOST_STATIC] = "static host memory"};
    return nouns[kind];
}

/* A note with no stack would be taken for the cure, so each of these needs one. */
void fy_describe_block(report *finding, const fy_block *block)
{
    if (block->made_at && block->made.size)
        report_note(finding, block->made_at, "%zu bytes %s by %s", block->made.size,
                    block->made.is_users_memory ? "registered" : "allocated", block->made.call);
    else if (block->made_at)
        report_note(finding, block->made_at, "created by %s", block->made.call);
    if (block->freed_at)
        report_note(finding, block->freed_at, "freed by %s", block->freed_by);
}

void fy_describe_host(report *finding, host_block block)
{
    if (finding && block.made_at)
        report_note(finding, stack_of_address(block.made_at), "%zu bytes allocated on the host",
                    block.size);
    if (finding && block.freed_at)
        report_note(finding, stack_of_address(block.freed_at), "freed on the host");
}

void fy_conclude(report *finding, const fy_block *block, const char *cure)
{
    if (block)
        fy_describe_block(finding, block);
    if (cure)
        report_note(finding, 0, "%s", cure);
    report_end(finding);
}

bool fy_check_alive(const fy_block *block, const char *call, const char *role)
{
    if (fy_is_usable(block))
        return true;
    const fy_block *storage = block->storage;
    report *finding = report_begin(AS_ERROR, "use-after-free", stack_here(),
                                   "%s: %s is %s %s freed by %s", call, role, fy_block_noun(block),
                                   block->is_gone ? "that was" : "whose host memory was",
                                   block->is_gone ? block->freed_by : storage->store_freed_by);
    if (!block->is_gone && storage->store_freed_at)
        report_note(finding, storage->store_freed_at, "its host memory was freed");
    fy_conclude(finding, block, "free it after its last use, and update every copy of the pointer");
    return false;
}

bool fy_check_size(const char *call, size_t size)
{
    /* A negative int times the size of an element. SIZE_MAX itself, and numbers far below it, are
     * what tests ask for when they want to be refused. */
    const int64_t meant = (int64_t)size, least = (int64_t)INT32_MIN * 65536;
    if (meant >= -1 || meant < least)
        return true;
    fy_conclude(report_begin(AS_ERROR, "size-overflow", stack_here(),
                             "%s is given a size of %zu bytes, which is %lld as a signed number",
                             call, size, (long long)meant),
                NULL,
                "an int has overflowed, or was negative: convert to size_t before multiplying");
    return false;
}

void report_error(const char *kind, const char *cure, const char *format, ...)
{
    char message[1024];
    va_list values;
    va_start(values, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses the va_start above
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    fy_conclude(report_begin(AS_ERROR, kind, stack_here(), "%s", message), NULL, cure);
}
