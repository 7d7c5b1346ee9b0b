/* The OpenCL C that goes with a host's source file. */
#ifndef TOOLS_LINT_KERNEL_TEXTS_H
#define TOOLS_LINT_KERNEL_TEXTS_H

#include "source/lint/rule.h"

typedef struct kernel_text {
    char *path;
    char *text;       /* NULL for a file */
    CXCursor literal; /* where the text is written */
} kernel_text;

typedef struct kernel_texts {
    kernel_text *items;
    size_t count;
    bool has_build_macros; /* some string looks like a -D option */
} kernel_texts;

/* Kernels in string literals, .cl files that a string names, and the .cl file of the same stem. */
kernel_texts kernel_texts_of(const subject *file);
void kernel_texts_free(kernel_texts found);

/* Whether one of those texts has the member's name after a dot or an arrow. */
bool kernel_reads_member(subject *file, CXCursor member);

#endif
