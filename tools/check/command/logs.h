/* Which log each process has, and the verdict on them all. */
#ifndef CHECK_LOGS_H
#define CHECK_LOGS_H

#include "check/command/program.h"
#include "check/protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* The pattern is NULL for standard error. Gives up on a bad one. */
void logs_start(const char *pattern, bool as_json);

/* One message. Returns the counter to answer it with. */
uint32_t logs_take(const record *records, size_t count);

/* The program has ended. Returns the exit status called for. */
int logs_finish(outcome ended);

#endif
