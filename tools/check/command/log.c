#include "check/command/log.h"

#include "check/command/folder.h"
#include "check/command/frames.h"
#include "check/command/summary.h"
#include "check/command/suppressions.h"
#include "common/command.h"
#include "common/finding.h"

#include <stdlib.h>

/* ---- Writing --------------------------------------------------------------------------------- */

/* Text is gathered and written at once, so that the program's own output cannot cut into it. A file
 * is open only meanwhile, as there may be more logs than descriptors. */
static FILE *begin_writing(check_log *log)
{
    FILE *file = log->path ? fopen(log->path, "ae") : stderr;
    log->is_unwritable |= !file;
    return file ? file : stderr;
}

static void end_writing(check_log *log, FILE *file)
{
    const bool failed = ferror(file);
    log->is_unwritable |= (file == stderr ? fflush(file) : fclose(file)) != 0 || failed;
}

check_log *log_new(char *path, bool as_json)
{
    check_log *log = must(malloc(sizeof *log));
    *log = (check_log){.path = path,
                       .as_json = as_json,
                       .findings = must(json_array()),
                       .problems = must(json_array()),
                       .notes = must(json_array()),
                       .by_identity = must(json_object()),
                       .suppressed = must(json_object()),
                       .call_counters = must(json_array()),
                       .unchecked = must(json_object())};
    FILE *file = path ? fopen(path, "we") : stderr;
    if (file)
        end_writing(log, file);
    log->is_unwritable |= !file;
    return log;
}

/* ---- Taking ---------------------------------------------------------------------------------- */

static void set_number(json_t *object, const char *key, json_int_t number)
{
    json_object_set_new(object, key, json_integer(number));
}

static void print_finding(check_log *log, const json_t *finding)
{
    if (log->as_json)
        return;
    FILE *file = begin_writing(log);
    finding_print(file, finding);
    end_writing(log, file);
}

/* A leak waits for the others of its line, and a doubt for the program's exit status. Until then
 * each has a key of that name. */
static void add_finding(check_log *log, const described *made, const record *from)
{
    set_number(made->finding, "process", from->process);
    if (from->rank >= 0)
        set_number(made->finding, "rank", from->rank);
    set_number(made->finding, "counter", counter_new());
    json_array_append(log->findings, made->finding);
    json_object_set_nocheck(log->by_identity, made->identity, made->finding);
    log->lacks_lines |= made->lacks_lines && from->type != RECORD_DOUBT;
    if (from->rank >= 0 && !log->as_json)
        finding_note(made->finding, NOWHERE, "in rank %d, process %d", from->rank, from->process);
    if (from->blocks)
        json_object_set_new(
            made->finding, "leak",
            json_pack("{soso}", "noun", json_text(from->noun), "call", json_text(from->text)));
    else if (from->type == RECORD_DOUBT)
        json_object_set_new(made->finding, "doubt", json_true());
    else
        print_finding(log, made->finding);
}

static void add_to(json_t *finding, const char *key, uint64_t more)
{
    json_int_t sum = 0;
    if (more && !__builtin_add_overflow(number_of(finding, key), more, &sum))
        set_number(finding, key, sum);
}

static uint32_t take_finding(check_log *log, const record *records, size_t count)
{
    const described made = describe_finding(records, count);
    json_t *first = json_object_get(log->by_identity, made.identity);
    uint32_t repeats = COUNTER_SPARE;
    if (is_suppressed(records, count)) {
        json_object_set_nocheck(log->suppressed, made.identity, json_null());
    } else {
        if (!first)
            add_finding(log, &made, records);
        first = first ? first : made.finding;
        add_to(first, "count", records->blocks ? records->blocks : 1);
        add_to(first, "bytes", records->bytes);
        repeats = (uint32_t)number_of(first, "counter");
    }
    json_decref(made.finding);
    free(made.identity);
    return repeats;
}

static void add_once(json_t *lines, const char *text)
{
    json_t *line = json_text(text);
    bool is_new = true;
    for (size_t i = 0; i < json_array_size(lines); i++)
        is_new = is_new && !json_equal(line, json_array_get(lines, i));
    if (is_new)
        json_array_append(lines, line);
    json_decref(line);
}

void log_problem(check_log *log, const char *text)
{
    add_once(log->problems, text);
}

void log_note(check_log *log, const char *text)
{
    add_once(log->notes, text);
}

static uint32_t unchecked_counter(check_log *log, const char *text)
{
    json_t *what = json_text(text);
    const char *key = json_string_value(what);
    if (!json_object_get(log->unchecked, key))
        set_number(log->unchecked, key, counter_new());
    const uint32_t index = (uint32_t)number_of(log->unchecked, key);
    json_decref(what);
    return index;
}

uint32_t log_take(check_log *log, const record *records, size_t count)
{
    if (is_finding(records))
        return take_finding(log, records, count);
    if (records->type == RECORD_UNCHECKED)
        return unchecked_counter(log, records->text);
    if (records->type == RECORD_FIRST_CALL) {
        const uint32_t calls = counter_new();
        json_array_append_new(log->call_counters, json_integer(calls));
        return calls;
    }
    add_once(records->type == RECORD_SUMMARY ? log->notes : log->problems, records->text);
    return COUNTER_SPARE;
}

/* ---- The summary ----------------------------------------------------------------------------- */

uint64_t log_gpu_calls(const check_log *log)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < json_array_size(log->call_counters); i++)
        calls += counter_value((uint32_t)json_integer_value(json_array_get(log->call_counters, i)));
    return calls;
}

static void word_leak(json_t *finding, const json_t *leak)
{
    const json_int_t count = number_of(finding, "count"), bytes = number_of(finding, "bytes");
    char size[48] = "";
    if (bytes)
        snprintf(size, sizeof size, " (%" JSON_INTEGER_FORMAT " bytes)", bytes);
    char *message = format_text("%s%" JSON_INTEGER_FORMAT " %s%s%s from %s %s never freed",
                                json_text_of(finding, "message"), count, json_text_of(leak, "noun"),
                                count == 1 ? "" : "s", size, json_text_of(leak, "call"),
                                count == 1 ? "was" : "were");
    json_object_set_new(finding, "message", json_text(message));
    free(message);
}

static void note_excused(check_log *log, const json_t *doubt)
{
    const char *file = json_text_of(doubt, "file"), *message = json_text_of(doubt, "message");
    const json_int_t line = number_of(doubt, "line");
    char *note = file && line ? format_text("the program went on after %s:%" JSON_INTEGER_FORMAT
                                            ", where %s",
                                            file, line, message)
                              : format_text("the program went on after a failure %s", message);
    log_note(log, note);
    free(note);
}

/* Completes a finding, and prints it if it has waited. False if it turns out to be none. */
static bool settle(check_log *log, json_t *finding, bool program_failed)
{
    const json_t *leak = json_object_get(finding, "leak");
    const bool is_doubt = json_object_get(finding, "doubt") != NULL;
    add_to(finding, "count", counter_value((uint32_t)number_of(finding, "counter")));
    if (is_doubt && !program_failed) {
        note_excused(log, finding);
        return false;
    }
    if (leak)
        word_leak(finding, leak);
    if (leak || is_doubt)
        print_finding(log, finding);
    json_object_del(finding, "counter");
    json_object_del(finding, "leak");
    json_object_del(finding, "doubt");
    return true;
}

static json_t *summarise(check_log *log, bool program_failed)
{
    json_t *findings = must(json_array()), *each;
    json_int_t errors = 0, warnings = 0;
    for (size_t i = 0; (each = json_array_get(log->findings, i)); i++) {
        if (!settle(log, each, program_failed))
            continue;
        json_array_append(findings, each);
        ++*(finding_is_error(each) ? &errors : &warnings);
    }
    const char *what;
    json_object_foreach(log->unchecked, what, each)
    {
        json_integer_set(each, (json_int_t)counter_value((uint32_t)json_integer_value(each)));
    }
    if (log->lacks_lines)
        log_note(log, "build the program with -g to see source lines");
    return must(json_pack("{so sI sI sI sI sO sO sO}", "findings", findings, "errors", errors,
                          "warnings", warnings, "suppressed",
                          (json_int_t)json_object_size(log->suppressed), "gpu_calls",
                          (json_int_t)log_gpu_calls(log), "unchecked", log->unchecked,
                          "not_checked", log->problems, "notes", log->notes));
}

static void write_summary(check_log *log, json_t *summary)
{
    FILE *file = begin_writing(log);
    if (log->as_json)
        json_report(file, json_incref(summary));
    else
        summary_print(file, summary);
    end_writing(log, file);
}

int log_close(check_log *log, bool program_failed)
{
    json_t *summary = summarise(log, program_failed);
    write_summary(log, summary);
    if (log->is_unwritable && log->path)
        log_problem(log, "the log could not be written");
    int status = json_array_size(log->problems) ? EXIT_COULD_NOT : EXIT_CLEAN;
    if (number_of(summary, "errors"))
        status = EXIT_FOUND_ERRORS;
    if (log->path && status != EXIT_CLEAN)
        summary_print_totals(stderr, summary, log->path);
    fflush(stderr);
    json_t *const owned[] = {summary,          log->findings,   log->problems,      log->notes,
                             log->by_identity, log->suppressed, log->call_counters, log->unchecked};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        json_decref(owned[i]);
    free(log->path);
    free(log);
    return status;
}
