/* What a subcommand has found, in the one form that all of them report. A finding is a JSON object:
 * severity, kind, message, file, line, column and notes. What is not known is left out. */
#ifndef TOOLS_FINDING_H
#define TOOLS_FINDING_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum severity { SEVERITY_WARNING, SEVERITY_ERROR } severity;

/* NULL and 0 stand for unknown. */
typedef struct location {
    const char *file;
    unsigned line, column;
} location;

#define NOWHERE ((location){0})

__attribute__((format(printf, 4, 5))) json_t *finding_new(severity level, const char *kind,
                                                          location where, const char *format, ...);

/* Another place that is involved, or the cure. */
__attribute__((format(printf, 3, 4))) void finding_note(json_t *finding, location where,
                                                        const char *format, ...);

bool finding_is_error(const json_t *finding);

/* As a compiler would: "file:line:column: error: what happened [kind]", then its notes. */
void finding_print(FILE *to, const json_t *finding);

/* Each of an array. */
void findings_print(FILE *to, const json_t *findings);

/* A JSON string of any bytes. If they are not UTF-8, those above 127 become question marks. */
json_t *json_text(const char *text);

/* NULL if the object has no such string. */
const char *json_text_of(const json_t *object, const char *key);

/* Prints a whole report, and drops the reference to it. */
void json_report(FILE *to, json_t *report);

#endif
