/* What a struct or class is made of, and what its copying and its end involve. */
#ifndef TOOLS_LINT_CLASSES_H
#define TOOLS_LINT_CLASSES_H

#include "source/lint/api.h"
#include "source/lint/rule.h"

/* A member, or a base class. */
typedef struct part {
    const struct part *earlier;
    CXCursor declared;
    CXType type;
    long long offset; /* negative if it is not known */
} part;

/* Cursors are null where there is no such thing. All but the first five fields cover its parts too.
 */
typedef struct class_facts {
    const part *last_part;
    CXCursor destructor;    /* for a template's instance, the template's */
    CXCursor call_operator; /* likewise; the last, if there are several */
    unsigned base_count;
    bool is_library; /* it is from a system header, and is no plain struct */

    bool has_destructor, has_own_copy, has_pointer;
    CXCursor virtual_function;  /* one for the device, if there is one */
    CXCursor container, handle; /* a member that is a standard container, or a cl_mem */
} class_facts;

/* An array counts as its element. Any other type has no parts. */
const class_facts *facts_of(subject *file, CXType type);

CXType element_type(CXType type);

/* The patterns are of its outermost namespace and its name. */
bool is_library_class(CXType type, const char *space, const char *name);

/* One that keeps its elements on the host's heap. */
bool is_container(CXType type);

/* What a std::vector or one of Thrust's vectors keeps its elements in, or else MEMORY_UNKNOWN. */
memory vector_memory(CXType type);

/* The innermost member that begins at the offset in an array of the type, or NULL. */
const part *part_at(subject *file, CXType type, long long offset);

#endif
