/* From a finding's records to the finding, located in the program's own code. */
#ifndef CHECK_FRAMES_H
#define CHECK_FRAMES_H

#include "check/protocol.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct described {
    json_t *finding;
    char *identity; /* equal for repeats, and for the leaks of one line */
    bool lacks_lines;
} described;

/* The caller owns what is returned. A leak's message has only its start, since its totals are yet
 * to come. */
described describe_finding(const record *records, size_t count);

/* As it is written in source. The caller frees it. */
char *function_name(const record *frame);

#endif
