/* Small questions about cursors. Each takes the null cursor, and gives it when there is no answer.
 * The caller frees every string. */
#ifndef TOOLS_LINT_SYNTAX_H
#define TOOLS_LINT_SYNTAX_H

#include "source/parser.h"

bool is_kind(CXCursor cursor, enum CXCursorKind kind);

CXCursor child_at(CXCursor parent, unsigned index);
CXCursor last_child(CXCursor parent);

/* The last child that is an expression: the operand of a cast, or the object of a member. */
CXCursor operand_of(CXCursor parent);

bool has_child(CXCursor parent, enum CXCursorKind kind);

/* The same at any depth, the cursor itself included. */
bool contains(CXCursor code, enum CXCursorKind kind);

/* A cast that is written out, in any of the C and C++ forms. */
bool is_cast(CXCursor expression);

/* What is inside parentheses and implicit conversions. */
CXCursor strip_implicit(CXCursor expression);

/* The same, and inside written casts too. */
CXCursor strip_casts(CXCursor expression);

/* The x of &x, however that is cast. */
CXCursor address_operand(CXCursor expression);

/* The variable, parameter or member that the expression names, however it is cast. */
CXCursor declaration_of(CXCursor expression);

/* As the call spells it after macros, less the _v2 and _ptsz endings that CUDA's headers add. It
 * works in templates too. Empty for anything but a call. */
char *callee_name(CXCursor call);
bool is_call_to(CXCursor call, const char *name);

CXCursor argument_at(CXCursor call, unsigned index);

/* Of a function or a function template. */
CXCursor parameter_at(CXCursor function, unsigned index);

/* Without typedefs. libclang gives a parameter that was declared as an array that array type. */
CXType plain_type(CXCursor cursor);

bool is_array(CXType plain);
bool is_integer(CXType plain);

/* What a pointer points to or an array holds; otherwise the invalid type. */
CXType target_type(CXType plain);

/* Whether the expression is a pointer, as a parameter that was declared as an array is. */
bool is_pointer(CXCursor expression);

/* Whether it is CUdeviceptr or a typedef of that. */
bool is_driver_pointer(CXType written);

bool is_reference(CXType type);
bool is_function(CXCursor declaration);
bool has_static_storage(CXCursor declaration);
bool is_from_system(CXCursor declaration);

/* Patterns are the shell's, with @(a|b) for a choice. */
bool matches_pattern(const char *text, const char *pattern);
bool is_spelled(CXCursor cursor, const char *pattern);
bool is_type_named(CXType type, const char *pattern);

/* Whether the outermost namespace round a declaration matches. */
bool is_in_namespace(CXCursor declaration, const char *pattern);

char *name_of(CXCursor cursor);
char *type_name(CXType type);

/* The expression as the user wrote it, or its name where a macro hides the text. */
char *text_of(CXCursor expression);

#endif
