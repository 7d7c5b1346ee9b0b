#include "fakes.h"

#include "check/engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { MAX_HOST_BLOCKS = 8, OUTPUT_SIZE = 4096 };

fake_state fake;

typedef struct owned {
    LIST_ENTRY(owned) link;
} owned;

static LIST_HEAD(, owned) all_owned;

static struct {
    host_block blocks[MAX_HOST_BLOCKS];
    bool is_watched[MAX_HOST_BLOCKS];
    size_t count;
} host;

struct report {
    char text[OUTPUT_SIZE];
};

static report output;

static bool driver_knows(uintptr_t address, memory_kind *kind)
{
    assert_true(fy_engine_enter()); /* so the lock was not held */
    fy_engine_leave();
    void (*meanwhile)(void) = fake.while_asking;
    fake.while_asking = NULL;
    if (meanwhile)
        meanwhile();
    *kind = MEMORY_DEVICE;
    return address && address == fake.drivers_own;
}

int start_afresh(void **state)
{
    (void)state;
    engine_forked();
    for (owned *each = LIST_FIRST(&all_owned), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        free(each);
    }
    LIST_INIT(&all_owned);
    memset(&host, 0, sizeof host);
    take_output();
    fake = (fake_state){.line = 1, .pool_line = UINT32_MAX};
    set_driver_knows(driver_knows);
    return 0;
}

void *own_alloc(size_t size)
{
    owned *header = calloc(1, sizeof *header + size);
    if (!header)
        abort();
    LIST_INSERT_HEAD(&all_owned, header, link);
    fake.own_blocks++;
    return header + 1;
}

void own_free(void *memory)
{
    owned *header = (owned *)memory - 1;
    LIST_REMOVE(header, link);
    fake.own_blocks--;
    free(header);
}

uintptr_t fake_host(host_kind kind, const void *start, size_t size)
{
    assert_true(host.count < MAX_HOST_BLOCKS);
    host.blocks[host.count++] = (host_block){kind, (uintptr_t)start, size, fake.line, 0};
    return (uintptr_t)start;
}

static size_t host_index(uintptr_t address)
{
    size_t i = 0;
    while (i < host.count && address - host.blocks[i].start >= host.blocks[i].size)
        i++;
    return i;
}

void fake_host_free(uintptr_t start)
{
    size_t i = host_index(start);
    if (host.is_watched[i])
        engine_host_free("free", start, host.blocks[i].size);
    host.is_watched[i] = false;
    host.blocks[i].kind = HOST_FREED;
}

host_block host_block_at(uintptr_t address)
{
    fake.host_lookups++;
    size_t i = host_index(address);
    return i < host.count ? host.blocks[i] : (host_block){0};
}

void host_bounds(uintptr_t *low, uintptr_t *high)
{
    *low = 4096;
    *high = UINTPTR_MAX;
}

void host_watch(uintptr_t block_start)
{
    host.is_watched[host_index(block_start)] = true;
}

stack_id stack_here(void)
{
    fake.stacks_taken++;
    return fake.line;
}

stack_id stack_of_address(uintptr_t return_address)
{
    return (stack_id)return_address;
}

const char *stack_pool_name(stack_id stack)
{
    return stack >= fake.pool_line ? "PyTorch" : NULL;
}

__attribute__((format(printf, 3, 0))) static void add_line(const char *label, stack_id where,
                                                           const char *format, va_list values)
{
    char message[OUTPUT_SIZE / 4];
    vsnprintf(message, sizeof message, format, values);
    size_t used = strlen(output.text);
    assert_true(snprintf(output.text + used, OUTPUT_SIZE - used, "%s @%u %s\n", label,
                         (unsigned)where, message) < (int)(OUTPUT_SIZE - used));
}

const char *symbol_at(uintptr_t address)
{
    return address == fake.vtable ? "_ZTV5shape" : "table";
}

report *report_begin(gravity how, const char *kind, stack_id where, const char *format, ...)
{
    static const char *const words[] = {"error", "warning", "doubt"};
    char label[64];
    snprintf(label, sizeof label, "%s %s", words[how], kind);
    va_list values;
    va_start(values, format);
    add_line(label, where, format, values);
    va_end(values);
    return &output;
}

report *report_begin_leak(stack_id where, const char *call, const char *noun, uint64_t blocks,
                          uint64_t bytes)
{
    return report_begin(AS_ERROR, "leak", where, "%zu %s, %zu bytes, from %s", (size_t)blocks, noun,
                        (size_t)bytes, call);
}

/* A call lasts until the test looks at the output. */
bool report_made_in_call(void)
{
    return strncmp(output.text, "error", 5) == 0;
}

void note_unchecked(blind_spot what)
{
    fake.unchecked[what]++;
}

void report_note(report *begun, stack_id where, const char *format, ...)
{
    assert_ptr_equal(begun, &output);
    va_list values;
    va_start(values, format);
    add_line("note", where, format, values);
    va_end(values);
}

void report_end(report *begun)
{
    assert_ptr_equal(begun, &output);
    fake.findings++;
}

void report_summary(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_line("summary", 0, format, values);
    va_end(values);
}

const char *take_output(void)
{
    static report taken;
    taken = output;
    output.text[0] = '\0';
    fake.findings = 0;
    return taken.text;
}

void expect_finding(const char *beginning, const char *words)
{
    size_t count = fake.findings;
    const char *text = take_output();
    if (count != 1 || strncmp(text, beginning, strlen(beginning)) != 0 || !strstr(text, words))
        fail_msg("wanted one \"%s\" with \"%s\", but got:\n%s", beginning, words, text);
}

void expect_clean(void)
{
    assert_string_equal(take_output(), "");
}
