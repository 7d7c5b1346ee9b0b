/* What the options of gcc, clang and nvcc mean to a reader of the source. */
#ifndef TOOLS_FLAGS_OPTIONS_H
#define TOOLS_FLAGS_OPTIONS_H

#include <stdbool.h>

typedef enum meaning {
    MEANS_TEXT, /* clang takes the value as it is */
    MEANS_PATH,
    MEANS_HEADER, /* to be read first */
    MEANS_PRECOMPILED_HEADER,
    MEANS_GPU,
    MEANS_GPU_OF_CLANG,
    MEANS_TOOLKIT,
    MEANS_LIST_OF_FLAGS,
    MEANS_FILE_OF_FLAGS
} meaning;

/* An option with a value, which is the next word, or follows '=', or is joined to a short name. */
typedef struct valued_option {
    const char *name, *other_name;
    const char *for_clang; /* what goes before the value */
    meaning means;
    bool joins;
} valued_option;

/* NULL if the flag is none. Otherwise `rest` is what follows the name within the flag. */
const valued_option *valued_option_of(const char *flag, const char **rest);

/* The flags, parted by spaces, that stand for one which clang lacks. NULL if it is no such flag. */
const char *flags_in_place_of(const char *flag);

/* Whether it is known to change what a file means, and clang has it. */
bool changes_meaning(const char *flag);

/* Whether it is known to change nothing that a reader sees. */
bool changes_nothing(const char *flag);

/* The same, for an option of nvcc's whose value is the next word. */
bool changes_nothing_with_next(const char *flag);

#endif
