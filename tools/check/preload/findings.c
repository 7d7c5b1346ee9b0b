/* report.h's findings. A crash handler calls these, so there is no lock and no malloc. */
#include "check/preload/findings.h"

#include "check/preload/channel.h"
#include "check/preload/stacks.h"
#include "check/preload/symbols.h"
#include "check/preload/system.h"
#include "check/preload/thread.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

/* One kind of finding at one stack. */
typedef struct sighting {
    _Atomic uint64_t key;
    counter *_Atomic repeats; /* NULL until the command has answered */
    _Atomic uint64_t uncounted;
} sighting;

struct report {
    sighting *first;
    size_t count;
    record records[MOST_RECORDS];
};

enum { SIGHTINGS = 2 * MOST_STACKS, MOST_PROBES = 64 };

static sighting sightings[SIGHTINGS];
static atomic_bool any_sighted;

static uint64_t key_of(gravity how, const char *kind, stack_id where)
{
    uint64_t key = (uint64_t)where << 2 | how;
    for (; *kind; kind++)
        key = (key * 0x9E3779B97F4A7C15U) ^ (unsigned char)*kind;
    return key * 0x9E3779B97F4A7C15U | 1;
}

/* NULL if the table is too full. The command then does the counting. */
static sighting *sight(uint64_t key, bool *is_new)
{
    any_sighted = true;
    for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
        sighting *entry = &sightings[((key >> 32) + probe) % SIGHTINGS];
        uint64_t held = 0;
        *is_new = atomic_compare_exchange_strong(&entry->key, &held, key);
        if (*is_new || held == key)
            return entry;
    }
    *is_new = true;
    return NULL;
}

static void pass_on_repeats(sighting *of)
{
    counter *repeats = of->repeats;
    if (repeats)
        repeats->value += atomic_exchange(&of->uncounted, 0);
}

/* NULL if only the place for RECORD_END is left. */
static record *add_record(report *to, record_type type)
{
    if (to->count == MOST_RECORDS - 1)
        return NULL;
    to->records[to->count].type = type;
    return &to->records[to->count++];
}

static void add_frame(const source_frame *frame, void *to)
{
    record *added = add_record(to, RECORD_FRAME);
    if (!added)
        return;
    snprintf(added->name, sizeof added->name, "%s", frame->function);
    snprintf(added->file, sizeof added->file, "%s", frame->file);
    snprintf(added->module, sizeof added->module, "%s", frame->module);
    added->line = frame->line;
}

__attribute__((format(printf, 4, 0))) static void
add_remark(report *to, record_type type, stack_id where, const char *format, va_list arguments)
{
    record *added = add_record(to, type);
    if (!added)
        return;
    vsnprintf(added->text, sizeof added->text, format, arguments);
    visit_frames(where, add_frame, to);
}

report *report_begin(gravity how, const char *kind, stack_id where, const char *format, ...)
{
    static const record_type types[] = {
        [AS_ERROR] = RECORD_ERROR, [AS_WARNING] = RECORD_WARNING, [AS_DOUBT] = RECORD_DOUBT};
    this_thread.has_erred |= how == AS_ERROR;
    bool is_new = false;
    sighting *seen = sight(key_of(how, kind, where), &is_new);
    if (!is_new) {
        seen->uncounted++;
        pass_on_repeats(seen);
        return NULL;
    }
    report *begun = reserve_pages(sizeof *begun);
    if (!begun)
        out_of_memory();
    begun->first = seen;
    snprintf(begun->records->name, sizeof begun->records->name, "%s", kind);
    va_list arguments;
    va_start(arguments, format);
    add_remark(begun, types[how], where, format, arguments);
    va_end(arguments);
    return begun;
}

void report_note(report *begun, stack_id where, const char *format, ...)
{
    if (!begun)
        return;
    va_list arguments;
    va_start(arguments, format);
    add_remark(begun, RECORD_NOTE, where, format, arguments);
    va_end(arguments);
}

report *report_begin_leak(stack_id where, const char *call, const char *noun, uint64_t blocks,
                          uint64_t bytes)
{
    report *begun = report_begin(AS_ERROR, "leak", where, "%s", call);
    if (begun) {
        snprintf(begun->records->noun, sizeof begun->records->noun, "%s", noun);
        begun->records->blocks = blocks;
        begun->records->bytes = bytes;
    }
    return begun;
}

bool report_made_in_call(void)
{
    return this_thread.has_erred;
}

void report_end(report *begun)
{
    if (!begun)
        return;
    begun->records[begun->count++].type = RECORD_END;
    counter *repeats = channel_send(begun->records, begun->count);
    if (begun->first) {
        begun->first->repeats = repeats;
        pass_on_repeats(begun->first);
    }
    munmap(begun, sizeof *begun);
}

void report_summary(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    channel_say(RECORD_SUMMARY, text);
}

void findings_forked(void)
{
    if (!atomic_exchange(&any_sighted, false))
        return;
    for (size_t i = 0; i < SIGHTINGS; i++)
        if (sightings[i].key)
            sightings[i] = (sighting){0};
}
