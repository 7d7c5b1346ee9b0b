/* Parses C, C++, OpenCL C and CUDA with libclang, for the host or any other target. Threads may
 * parse at the same time, but one unit is for one thread at a time. */
#ifndef TOOLS_PARSER_H
#define TOOLS_PARSER_H

#include "common/finding.h"

#include <clang-c/Index.h>

typedef enum language {
    LANGUAGE_BY_NAME, /* see source_language */
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_OPENCL,
    LANGUAGE_CUDA_HOST,
    LANGUAGE_CUDA_DEVICE
} language;

/* Zero means default in all but the path. */
typedef struct source {
    const char *path;
    const char *text; /* parsed as if the file held it; the file need not exist */
    language language;
    const char *target; /* a triple; by default the host, or spir64 for OpenCL C */
    char *const *flags; /* the user's, ending with NULL; those for other languages are left out */
    bool bodies;        /* parse the bodies of the user's functions too */
} source;

typedef struct unit {
    CXIndex index;
    CXTranslationUnit tree;
    CXSourceLocation *errors; /* where clang's tree cannot be trusted: see damage.h */
    size_t error_count;
    bool lacks_text; /* a header is missing, or the preprocessor failed in another way */
} unit;

/* Any error is fatal, since clang's recovery makes up types and sizes. It then returns NULL, and
 * appends findings of kind parse-error, with their likely causes, to the array `errors`. */
unit *unit_parse(const source *from, json_t *errors);

/* The same, but a unit with errors is returned too. NULL if clang did not get as far as the file.
 */
unit *unit_parse_partly(const source *from, json_t *errors);

/* The same, but a .h file is read in the first of its own language, C++, CUDA and OpenCL C that
 * gives the fewest errors. That language is stored in `from`. */
unit *unit_parse_in_any_language(source *from, json_t *errors);

/* The language that unit_parse_in_any_language would choose. */
language language_that_fits(source from);

void unit_free(unit *parsed);

/* The language that is set, or else by the path: .cl, .cu and .cuh, then -x among the flags, then
 * the C++ endings. Anything else is C. */
language source_language(const source *from);

bool is_cuda(language parsed_as);

/* As a .h file does. */
bool hides_its_language(const char *path);

/* Whether the word is in the file or in a header of the user's that it includes. */
bool unit_mentions(const unit *parsed, const char *word);

/* The same, for a file that may not parse. */
bool source_mentions(const source *from, const char *word);

/* Disposes of the string, and returns a copy for the caller to free. */
char *take_string(CXString string);

/* Without its ending, and empty for the null location. The caller frees it. */
char *rest_of_line(CXTranslationUnit tree, CXSourceLocation place);

/* Where the user would look: for a macro, where it is used. The caller frees the file's name. */
location locate(CXSourceLocation place);

#endif
