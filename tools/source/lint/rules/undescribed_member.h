/* The members that a C++ describe(ferry::walk &, T &) leaves out. */
#ifndef TOOLS_LINT_UNDESCRIBED_MEMBER_H
#define TOOLS_LINT_UNDESCRIBED_MEMBER_H

#include "source/lint/rule.h"

/* Does nothing for any other function. Its findings are of the kind undescribed-pointer. */
void check_describe(subject *file, const function *describer);

#endif
