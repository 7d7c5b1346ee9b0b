/* Turns clang's errors into findings that say what to do. */
#ifndef TOOLS_PARSE_ERRORS_H
#define TOOLS_PARSE_ERRORS_H

#include "source/parser.h"

#define PARSE_ERROR "parse-error"
#define SET_CUDA_PATH "set CUDA_PATH to the CUDA toolkit's folder"

/* Notes them all in the unit, and appends the first few to `errors`. */
void collect_parse_errors(unit *parsed, const source *from, json_t *errors);

#endif
