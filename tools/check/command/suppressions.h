#ifndef CHECK_SUPPRESSIONS_H
#define CHECK_SUPPRESSIONS_H

#include "check/protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* Adds a file's lines to those in force. Gives up on a bad one. */
void suppressions_read(const char *path);

bool is_suppressed(const record *finding, size_t count);

#endif
