/* A look at the text of an OpenCL C program. */
#ifndef CHECK_OPENCL_SOURCE_H
#define CHECK_OPENCL_SOURCE_H

#include <stdbool.h>

/* False only if the code has no way to read a pointer from memory: it uses no member that is
 * declared as a pointer, has no pointer to a pointer, casts nothing to one, and includes nothing.
 */
bool source_may_follow_pointers(const char *source);

/* Whether this parameter of this kernel is written with a star. Macros can mislead it either way.
 */
bool source_shows_pointer(const char *source, const char *kernel, unsigned index);

#endif
