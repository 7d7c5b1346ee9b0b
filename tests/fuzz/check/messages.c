/* Each line of the input is a record, since a real one is mostly empty. It has fields between bars:
 * type, line, bytes, name, text or file, and module. A number is one byte, counted from '0'. A text
 * that ends in + fills its place, with no NUL. */
#include "check/command/folder.h"
#include "check/command/log.h"
#include "check/command/message.h"
#include "common/command.h"
#include "fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_LINES = 64 };

uint32_t counter_new(void)
{
    return FIXED_COUNTERS;
}

uint64_t counter_value(uint32_t index)
{
    FUZZ_REQUIRE(index == FIXED_COUNTERS);
    return 1;
}

static int next_number(char **line)
{
    const char *field = strsep(line, "|");
    return field && *field ? *field - '0' : 0;
}

static void next_text(char **line, char *place, size_t room)
{
    const char *field = strsep(line, "|");
    const size_t length = field ? strnlen(field, room) : 0;
    if (!length)
        return;
    memset(place, field[length - 1] == '+' ? 'a' : '\0', room);
    memcpy(place, field, length - (field[length - 1] == '+'));
}

static record record_of(char *line)
{
    record made = {.type = (record_type)next_number(&line)};
    made.rank = made.line = next_number(&line);
    made.bytes = (uint64_t)next_number(&line) << 56;
    made.blocks = made.bytes;
    next_text(&line, made.name, sizeof made.name);
    memcpy(made.noun, made.name, sizeof made.noun);
    next_text(&line, made.file, sizeof made.file);
    next_text(&line, made.module, sizeof made.module);
    return made;
}

static void take_message(check_log *log, char **text)
{
    static record records[MOST_LINES];
    size_t count = 0;
    while (*text && count < MOST_LINES && (!count || records[count - 1].type != RECORD_END))
        records[count++] = record_of(strsep(text, "\n"));
    const size_t sound = message_tidy(records, count);
    FUZZ_REQUIRE(sound <= count);
    if (sound)
        FUZZ_REQUIRE(log_take(log, records, sound) < COUNTERS);
}

/* Returns the log, ready to be read. */
static FILE *write_log(const uint8_t *data, size_t size, bool as_json, int *status)
{
    FILE *file = fdopen(memfd_create("log", 0), "r");
    FUZZ_REQUIRE(file);
    check_log *log = log_new(format_text("/proc/self/fd/%d", fileno(file)), as_json);
    char *text = fuzz_text(data, size);
    for (char *rest = text; rest;)
        take_message(log, &rest);
    free(text);

    /* A log with errors also puts its totals there. */
    FILE *real_stderr = stderr;
    FUZZ_REQUIRE(stderr = fopen("/dev/null", "w"));
    *status = log_close(log, size % 2);
    (void)fclose(stderr);
    stderr = real_stderr;
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int text_status = 0, json_status = 0;
    FILE *file = write_log(data, size, false, &text_status);
    for (int next = 0; (next = fgetc(file)) != EOF;)
        FUZZ_REQUIRE(next >= ' ' || next == '\n' || next == '\t');
    (void)fclose(file);

    file = write_log(data, size, true, &json_status);
    json_t *report = json_loadf(file, 0, NULL);
    FUZZ_REQUIRE(report && json_status == text_status);
    const bool has_errors = json_integer_value(json_object_get(report, "errors")) > 0;
    FUZZ_REQUIRE(has_errors == (json_status == EXIT_FOUND_ERRORS));
    json_decref(report);
    (void)fclose(file);
    return 0;
}
