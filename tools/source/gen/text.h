/* Strings that last until the output is written, so that code which builds code need not free. */
#ifndef TOOLS_GEN_TEXT_H
#define TOOLS_GEN_TEXT_H

#include <regex.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Takes over an allocation, and gives up if it failed. */
void *keep(void *allocated);
void free_texts(void);

#define text(...) ((const char *)keep(format_text(__VA_ARGS__)))

/* A stream into a string. It must not move while it is open. */
typedef struct draft {
    FILE *stream;
    char *bytes;
    size_t size;
} draft;

void draft_open(draft *d);
const char *draft_close(draft *d);

/* `pattern` is a POSIX extended expression, and a string constant. */
bool matches(const char *subject, const char *pattern, regmatch_t *groups, size_t group_count);
const char *group_text(const char *subject, regmatch_t group);

/* For include guards. */
uint64_t fingerprint(const char *subject);

#endif
