#ifndef TOOLS_LINT_CONSTANT_H
#define TOOLS_LINT_CONSTANT_H

#include "source/parser.h"

/* Whether the expression is an integer that the compiler can work out. */
bool constant_integer(CXCursor expression, long long *value);

#endif
