/* Turns the flags of gcc, clang or nvcc into those that libclang needs to read the file. */
#ifndef TOOLS_FLAGS_TRANSLATE_H
#define TOOLS_FLAGS_TRANSLATE_H

#include "source/flags/words.h"

#include <stdbool.h>

enum { MOST_GPUS = 32 };

typedef struct translation {
    words flags;           /* the result */
    const char *directory; /* what paths are relative to; NULL for the current one */
    bool from_nvcc;        /* whose -I and -D take lists */
    bool from_clang;       /* whose CUDA is a dialect of its own */
    bool keep_unknown;     /* for flags that the user typed; a build's may be gcc's alone */
    int gpus[MOST_GPUS];   /* as in sm_80, rising */
    unsigned gpu_count;
    bool is_gpu_specific; /* the newest is named as in sm_90a */
    char *toolkit;        /* NULL unless the command tells */
    unsigned depth;       /* of option files and lists */
    char *problem;        /* why it stopped, or NULL */
} translation;

/* Appends to the result. `given` is NULL or ends with NULL. */
void translate(translation *state, char *const *given);

/* The same for a whole command, whose compiler's name may imply a language, a target or a toolkit.
 */
void translate_command(translation *state, char *const *command);

/* Adds the flags that the user typed, which win, then the GPU and the folders of ferry's and CUDA's
 * headers. The caller frees the result. Gives up if there was a problem. */
words translation_finish(translation *state, char *const *typed);

/* The caller frees it. */
char *path_from(const char *directory, const char *path);

#endif
