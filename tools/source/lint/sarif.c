#include "common/command.h"
#include "source/lint/inspect.h"
#include "source/lint/report.h"
#include "source/parse_errors.h"

#include <ferry.h>
#include <stdlib.h>
#include <string.h>

static json_t *uri_of(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    char *uri = must(malloc(sizeof "file://" + (3 * strlen(path))));
    char *end = stpcpy(uri, *path == '/' ? "file://" : "");
    for (; *path; path++)
        end += sprintf(end, strchr(plain, *path) ? "%c" : "%%%02X", (unsigned char)*path);
    json_t *text = json_string(uri);
    free(uri);
    return text;
}

/* In a SARIF message, {0} stands for an argument, so a brace is written twice. */
static json_t *message_of(const char *text)
{
    char *doubled = must(malloc((2 * strlen(text)) + 1)), *end = doubled;
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            *end++ = *text;
        *end++ = *text;
    }
    json_t *message = json_pack("{ss%}", "text", doubled, (size_t)(end - doubled));
    free(doubled);
    return must(message);
}

/* Columns are left out: SARIF counts characters, and clang counts bytes. */
static json_t *place_of(const json_t *remark)
{
    json_t *line = json_object_get(remark, "line");
    return must(json_pack("{s{s{so}so*}}", "physicalLocation", "artifactLocation", "uri",
                          uri_of(json_text_of(remark, "file")), "region",
                          line ? json_pack("{sO}", "startLine", line) : NULL));
}

/* A note with no place, such as the cure, becomes a line of the message. */
static json_t *result_of(const json_t *finding)
{
    char *message = must(strdup(json_text_of(finding, "message")));
    json_t *related = must(json_array());
    const json_t *notes = json_object_get(finding, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        const char *text = json_text_of(note, "message");
        if (json_text_of(note, "file")) {
            json_t *place = place_of(note);
            json_object_update_new(
                place, json_pack("{sIso}", "id", (json_int_t)i, "message", message_of(text)));
            json_array_append_new(related, place);
        } else {
            char *longer = format_text("%s\n%s", message, text);
            free(message);
            message = longer;
        }
    }
    json_t *result = json_pack(
        "{sssssos[o*]so}", "ruleId", json_text_of(finding, "kind"), "level",
        json_text_of(finding, "severity"), "message", message_of(message), "locations",
        json_text_of(finding, "file") ? place_of(finding) : NULL, "relatedLocations", related);
    free(message);
    return must(result);
}

static void describe_rule(json_t *rules, const char *kind, const char *summary)
{
    json_array_append_new(rules,
                          json_pack("{ssso}", "id", kind, "shortDescription", message_of(summary)));
}

json_t *sarif_log(const json_t *findings, bool complete)
{
    json_t *rules = must(json_array());
    for (const rule *const *each = lint_rules; *each; each++)
        describe_rule(rules, (*each)->kind, (*each)->summary);
    describe_rule(rules, PARSE_ERROR,
                  "A file, or a part of it, could not be read, so it was not checked.");
    json_t *results = must(json_array());
    for (size_t i = 0; i < json_array_size(findings); i++)
        json_array_append_new(results, result_of(json_array_get(findings, i)));
    json_t *tool = json_pack("{s{ssssso}}", "driver", "name", "ferry lint", "version",
                             FERRY_VERSION, "rules", rules);
    return must(json_pack("{sssss[{sos[{sb}]so}]}", "$schema",
                          "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                          "runs", "tool", tool, "invocations", "executionSuccessful", complete,
                          "results", results));
}
