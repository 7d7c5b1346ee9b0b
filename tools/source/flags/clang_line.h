/* The command line that libclang is given for a source. */
#ifndef TOOLS_FLAGS_CLANG_LINE_H
#define TOOLS_FLAGS_CLANG_LINE_H

#include "source/flags/words.h"
#include "source/parser.h"

/* With this flag, which only clang has, CUDA is read as clang reads it. Otherwise, as nvcc does. */
#define GPU_OF_CLANG "--offload-arch="

words clang_line_for(const source *from);

/* Whether it is CUDA, and the toolkit's headers are not where they should be. */
bool lacks_toolkit(const source *from);

/* Whether the host's C library headers would be wrong for it. */
bool needs_stand_ins(const source *from);

#endif
