/* A global or a member is often allocated in one function and used in another. */
#ifndef TOOLS_LINT_ORIGINS_H
#define TOOLS_LINT_ORIGINS_H

#include "source/lint/api.h"
#include "source/lint/rule.h"

typedef struct sole_source {
    memory kind;
    CXCursor allocation;
} sole_source;

/* The one kind of memory that the file ever puts in the global or member that the expression names,
 * if no other file is likely to set it. Otherwise MEMORY_UNKNOWN. */
sole_source only_origin(subject *file, CXCursor expression);

#endif
