/* The functions of a file, and an outline of what each does. */
#ifndef TOOLS_LINT_FUNCTIONS_H
#define TOOLS_LINT_FUNCTIONS_H

#include "source/lint/rule.h"

typedef enum trait {
    TRAIT_USES_GPU = 1,
    TRAIT_STORES_POINTERS = 2, /* in memory that outlives it */
    TRAIT_BUILDS_OBJECTS = 4   /* by new or memcpy, either of which may set a vtable pointer */
} trait;

/* Fills file->functions with every definition outside system headers, lambdas and the instances of
 * templates included. */
void find_functions(subject *file);

/* The definition that goes with a declaration, or NULL. */
function *function_of(const subject *file, CXCursor declaration);

bool is_kernel(CXCursor declaration);
bool runs_on_host(CXCursor declaration);
bool is_device_code(CXCursor declaration);
bool is_device_variable(CXCursor declaration);
bool is_launch(CXCursor call);

/* Whether it, or a function that it calls, has the trait. */
bool has_trait(subject *file, function *caller, trait wanted);

/* Whether it, or a function that it calls, does more with a variable or member than set, compare or
 * print it. */
bool makes_use_of(subject *file, function *caller, CXCursor declaration);

/* The same, for all the device code in the file. */
bool device_makes_use_of(const subject *file, CXCursor declaration);

#endif
