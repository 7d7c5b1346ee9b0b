/* nvcc accepts `kernel << <grid, block >> > ()`, which is how Visual Studio formats a launch. clang
 * does not, so it is given the text with the spaces moved. Nothing else changes its place. */
#ifndef TOOLS_SPACED_LAUNCHES_H
#define TOOLS_SPACED_LAUNCHES_H

#include <clang-c/Index.h>
#include <stddef.h>

typedef struct mended_files {
    struct CXUnsavedFile *items;
    size_t count;
} mended_files;

/* The user's files in the tree that have such launches. The result outlives the tree. */
mended_files mend_spaced_launches(CXTranslationUnit tree);

void mended_files_free(mended_files files);

#endif
