/* From a finding's records to the finding, located in the program's own code. */
#ifndef CHECK_FRAMES_H
#define CHECK_FRAMES_H

#include "check/protocol.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct described {
    json_t *finding;
    char *identity; /* equal for repeats */
    bool lacks_lines;
} described;

/* The caller owns what is returned. */
described describe_finding(const record *records, size_t count);

/* As it is written in source. The caller frees it. */
char *function_name(const record *frame);

#endif
