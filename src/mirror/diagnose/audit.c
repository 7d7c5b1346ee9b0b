#include "mirror/diagnose/audit.h"

#include "mirror/diagnose/addresses.h"
#include "mirror/trace/site.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FINDINGS = 256, LONGEST_PATH = 4 };

/* A line that was followed. The log of them is what paths are traced back through. */
typedef struct followed {
    const ferry_site *site;
    uintptr_t target, object;
    size_t size;
} followed;

typedef struct finding {
    const ferry_site *site; /* the line at fault, or the one that leads to the object */
    const char *fault;      /* NULL for an undescribed word */
    size_t offset;          /* of that, in its element */
    uintptr_t value, object;
    size_t seen_at; /* in the log */
} finding;

struct fy_audit {
    fy_readable *readable;
    followed *log;
    size_t log_count, log_room;
    bool ran_out;
    size_t finding_count;
    finding findings[MOST_FINDINGS];
};

fy_audit *fy_audit_begin(void)
{
    fy_audit *audit = calloc(1, sizeof *audit);
    if (audit && (audit->readable = fy_readable_snapshot()))
        return audit;
    if (errno == ENOMEM)
        fy_fail(FERRY_ERROR_HOST_MEMORY, "out of host memory for FERRY_AUDIT's memory map");
    else
        fy_fail(FERRY_ERROR_AUDIT, "FERRY_AUDIT cannot read this process's memory map");
    free(audit);
    return NULL;
}

void fy_audit_restart(fy_audit *audit)
{
    audit->log_count = audit->finding_count = 0;
}

void fy_audit_free(fy_audit *audit)
{
    if (audit) {
        fy_readable_free(audit->readable);
        free(audit->log);
    }
    free(audit);
}

/* Once for each line, or for each type and offset. */
static void add_finding(fy_audit *audit, finding found)
{
    for (const finding *old = audit->findings; old < audit->findings + audit->finding_count;
         old++) {
        const bool same_type =
            !found.fault && found.site->describe && old->site->describe == found.site->describe;
        if ((old->site == found.site || same_type) && !old->fault == !found.fault &&
            old->offset == found.offset)
            return;
    }
    if (audit->finding_count < MOST_FINDINGS)
        audit->findings[audit->finding_count++] = found;
}

/* ---- During the trace ------------------------------------------------------------------------ */

static const char *pointer_fault(const fy_audit *audit, const fy_line *line, size_t size)
{
    const size_t readable = fy_readable_from(audit->readable, line->target);
    if (readable == 0)
        return fy_is_device_memory(line->target) ? NULL /* the trace says so */
                                                 : "which is not readable memory; was it ever set?";
    if (readable < size)
        return "and its count runs past the end of readable memory";
    if (line->site->kind == FERRY_SITE_STRING &&
        strnlen((const char *)line->target, readable) == readable)
        return "and the string has no NUL before the end of readable memory";
    return NULL;
}

static bool log_line(fy_audit *audit, followed line)
{
    if (audit->log_count == audit->log_room) {
        followed *larger = realloc(audit->log, (2 * audit->log_room + 64) * sizeof line);
        if (!larger)
            return false;
        audit->log = larger;
        audit->log_room = 2 * audit->log_room + 64;
    }
    audit->log[audit->log_count++] = line;
    return true;
}

static fy_verdict see(void *context, fy_line *line)
{
    fy_audit *audit = context;
    const ferry_site *site = line->site;
    const size_t size = fy_size_of(site, line->count);
    const bool is_logged =
        fy_site_is_followed(site) || fy_site_includes(site) || site->kind == FERRY_SITE_STALE;
    if (!is_logged || !line->target || size == 0 || size == SIZE_MAX)
        return FY_FOLLOW;
    const char *fault = pointer_fault(audit, line, size);
    if (!fault) {
        audit->ran_out |= !log_line(audit, (followed){site, line->target, line->object, size});
        return audit->ran_out ? FY_STOP : FY_FOLLOW;
    }
    add_finding(audit, (finding){site, fault, 0, line->target, line->object, audit->log_count});
    if (site->holds_pointers || !line->slot || line->site->kind != FERRY_SITE_ONE)
        return site->kind == FERRY_SITE_STRING ? FY_SKIP : FY_END_BODY;
    return FY_SKIP;
}

fy_watcher fy_audit_watcher(fy_audit *audit)
{
    return (fy_watcher){see, .context = audit};
}

/* ---- After it -------------------------------------------------------------------------------- */

/* Elements smaller than a pointer cannot hold one, but plain bytes can hold anything. */
static bool may_hold_pointers(const ferry_site *site)
{
    return site->size >= FY_WORD || site->kind == FERRY_SITE_BYTES ||
           site->kind == FERRY_SITE_INCLUDE_BYTES;
}

/* Gives each stale word a holder that is not reported, and returns how many others there are. */
static size_t pass_over_stale(const fy_audit *audit, fy_notes words)
{
    size_t left = words.count;
    for (const followed *line = audit->log; line < audit->log + audit->log_count; line++) {
        if (line->site->kind != FERRY_SITE_STALE)
            continue;
        size_t i = fy_count_up_to(words.items, words.count, sizeof(fy_note), line->target - 1);
        for (; i < words.count && words.items[i].address < line->target + line->size; i++) {
            left -= !words.items[i].site;
            words.items[i].site = line->site;
        }
    }
    return left;
}

/* Each word goes to the first line that led to it, which its note then names. */
static void find_holders(fy_audit *audit, fy_notes words)
{
    size_t left = pass_over_stale(audit, words);
    for (size_t at = 0; at < audit->log_count && left > 0; at++) {
        const followed *line = &audit->log[at];
        const size_t element = line->site->size >= FY_WORD ? line->site->size : line->size;
        size_t i = may_hold_pointers(line->site)
                       ? fy_count_up_to(words.items, words.count, sizeof(fy_note), line->target - 1)
                       : words.count;
        for (; i < words.count && words.items[i].address + FY_WORD <= line->target + line->size;
             i++) {
            fy_note *word = &words.items[i];
            if (word->site)
                continue;
            word->site = line->site;
            left--;
            const size_t offset = (word->address - line->target) % element;
            add_finding(audit, (finding){line->site, NULL, line->site->size >= FY_WORD ? offset : 0,
                                         word->value, word->address, at + 1});
        }
    }
}

typedef struct text {
    char chars[FY_ERROR_LENGTH];
    size_t length;
} text;

__attribute__((format(printf, 2, 3))) static void append(text *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int added =
        vsnprintf(to->chars + to->length, sizeof to->chars - to->length, format, arguments);
    va_end(arguments);
    to->length = fy_min(to->length + (size_t)(added > 0 ? added : 0), sizeof to->chars - 1);
}

/* The first line before `end` that leads to the object, or NULL. */
static const followed *line_to(const fy_audit *audit, uintptr_t object, size_t end)
{
    for (const followed *line = audit->log; line < audit->log + end; line++)
        if (line->site->describe && object - line->target < line->size)
            return line;
    return NULL;
}

/* A count that is too large shows as a fault in an element that is not there, so the path says
 * which element it was. */
static void append_path(text *to, const fy_audit *audit, uintptr_t object, size_t end)
{
    const followed *line = NULL;
    for (size_t length = 0; object && (line = line_to(audit, object, end)); length++) {
        if (length == LONGEST_PATH) {
            append(to, "\n    and so on");
            return;
        }
        if (line->site->field)
            append(to, "\n    reached by %s", fy_name_site(line->site).text);
        else
            append(to, "\n    from the root");
        if (line->size > line->site->size)
            append(to, " as element %zu of %zu; is that count right?",
                   (size_t)(object - line->target) / line->site->size,
                   line->size / line->site->size);
        object = line->object;
        end = (size_t)(line - audit->log);
    }
}

static void append_finding(text *to, const fy_audit *audit, const finding *found)
{
    if (found->fault) {
        append(to, "%s holds %p, %s", fy_name_site(found->site).text, (void *)found->value,
               found->fault);
        append_path(to, audit, found->object, found->seen_at);
        return;
    }
    const followed *line = &audit->log[found->seen_at - 1];
    const size_t offset = found->object - line->target;
    const bool has_elements = line->site->size >= FY_WORD;
    append(to,
           "%s leads to an object with an undescribed host address (%p) at offset %zu of element "
           "%zu; describe that field, name it in FERRY_KEEP or FERRY_SET, or clear it if it is "
           "unused space",
           fy_name_site(found->site).text, (void *)found->value,
           has_elements ? found->offset : offset, has_elements ? offset / line->site->size : 0);
    append_path(to, audit, line->object, found->seen_at - 1);
}

/* What the message has no room for goes to stderr. */
static ferry_status fail_with_findings(const fy_audit *audit)
{
    enum { LAST_WORDS = 64 };
    text all = {.length = 0};
    size_t unlisted = 0;
    for (size_t i = 0; i < audit->finding_count; i++) {
        text one = {.length = 0};
        append_finding(&one, audit, &audit->findings[i]);
        if (i == 0 || (!unlisted && all.length + one.length + LAST_WORDS < sizeof all.chars))
            append(&all, "%s%s", i ? "\n" : "", one.chars);
        else
            unlisted += fprintf(stderr, "ferry: %s\n", one.chars) != 0;
    }
    if (unlisted)
        append(&all, "\n%zu more findings are on stderr", unlisted);
    return fy_fail(FERRY_ERROR_AUDIT, "%s", all.chars);
}

ferry_status fy_audit_report(fy_audit *audit, const fy_image *image)
{
    if (audit->ran_out)
        return fy_fail_memory(audit->log_room * sizeof(followed), "FERRY_AUDIT's list of lines");
    fy_arena arena = {0};
    fy_notes words = {0};
    const ferry_status status =
        image ? fy_find_undescribed(image, audit->readable, &arena, &words) : FERRY_OK;
    find_holders(audit, words);
    fy_arena_free(&arena);
    return audit->finding_count ? fail_with_findings(audit) : status;
}
