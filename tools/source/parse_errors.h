/* Turns clang's errors into findings that say what to do. */
#ifndef TOOLS_PARSE_ERRORS_H
#define TOOLS_PARSE_ERRORS_H

#include "source/parser.h"

#define PARSE_ERROR "parse-error"

/* Appends the first few to `errors`. Returns whether there were any. */
bool collect_parse_errors(const unit *parsed, const source *from, json_t *errors);

#endif
