/* What a describe() has to say about a class. */
#ifndef TOOLS_GEN_CXX_BODIES_H
#define TOOLS_GEN_CXX_BODIES_H

#include "source/gen/cxx/classes.h"
#include "source/gen/writer.h"

bool needs_description(const cxx_class *c);

/* The lines within the braces, in terms of `w` and `self`. See guess.h for `is_pooled`. */
void write_body(writer *out, const cxx_class *c, const bool *is_pooled);

#endif
