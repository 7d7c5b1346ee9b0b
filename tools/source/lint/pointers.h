/* What the source shows about pointers: where they come from, and what has room for one. */
#ifndef TOOLS_LINT_POINTERS_H
#define TOOLS_LINT_POINTERS_H

#include "source/lint/rule.h"

/* Whether the call stores a new address through its first argument. */
bool is_allocator(CXCursor call);

/* A CUdeviceptr, a kernel's pointer parameter, or a pointer that this file allocates or frees on a
 * device. It may search the whole file, so ask it last. */
bool is_device_pointer(subject *file, CXCursor expression);

/* A pointer, a 64-bit integer, or an array or struct that begins with a pointer. A type that
 * depends on a template has the benefit of the doubt. */
bool can_hold_address(CXType plain);

bool is_number(CXType plain);

/* Whether it is a cl_mem. */
bool is_buffer_handle(CXType plain);

/* Whether a call of printf or its like reads the characters that the argument points to. */
bool prints_as_text(CXCursor expression, CXCursor argument);

/* Whether it is a `new` that takes ordinary memory from the heap. */
bool is_plain_new(subject *file, CXCursor expression);

/* The value that a variable is declared with, or the null cursor. */
CXCursor initial_value(CXCursor declaration);

/* Whether a pointer's value, without its casts, is null or is the null cursor. */
bool is_unset(CXCursor value);

/* Whether the expression names that declaration, however it is cast. */
bool refers_to(CXCursor expression, CXCursor declaration);

/* The variable or member that the expression assigns to, or the null cursor. */
CXCursor assigned_by(CXCursor expression);

#endif
