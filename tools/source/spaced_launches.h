/* nvcc accepts `kernel << <grid, block >> > ()`, which is how Visual Studio formats a launch. clang
 * does not, so it is given the text with the spaces moved. Nothing else changes its place. */
#ifndef TOOLS_SPACED_LAUNCHES_H
#define TOOLS_SPACED_LAUNCHES_H

#include "source/flags/words.h"

#include <clang-c/Index.h>
#include <stdbool.h>

/* Mends a text in place. False if it has no such launch. */
bool join_spaced_launches(char *text);

/* Files in memory. */
typedef struct mended_files {
    int *descriptors;
    size_t count;
} mended_files;

/* Mends the user's files in the tree that have such launches, and adds the flags that have clang
 * read them instead. */
mended_files mend_spaced_launches(CXTranslationUnit tree, words *line);

void mended_files_free(mended_files files);

#endif
