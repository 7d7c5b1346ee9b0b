/* What programmers mean by the names that they give to members. */
#ifndef TOOLS_GEN_NAMES_H
#define TOOLS_GEN_NAMES_H

#include "source/gen/gen.h"

/* "numRows" as "_num_rows_", so that patterns can ask for whole words. */
const char *words_of(const char *name);

/* Whether the member's words match. */
bool is_named(const member *m, const char *pattern);

/* "m_numRows" as "numrows": names often run their words together. */
const char *letters_of(const char *name);

bool is_plural(const char *name);

/* What an integer's name says that it holds, from the least apt as a count to the most. */
typedef enum measure {
    MEASURES_NOTHING,
    MEASURES_CAPACITY,
    MEASURES_SIZE, /* which may be in elements or in bytes */
    MEASURES_BYTES,
    MEASURES_COUNT
} measure;

/* For letters such as "len" or "maxcount". */
measure measure_named(const char *letters);

/* One way to read an integer's name: "numitems" is a count of "items". */
typedef struct reading {
    const char *subject; /* NULL ends a list */
    measure measures;
} reading;

const reading *readings_of(const char *letters);

/* The letters by which a count may refer to an array. Each list ends with NULL. */
typedef struct aliases {
    const char *own;
    const char **whole; /* "vertex" for `vertices`, "file" for `file_data` */
    const char **parts; /* "node" and "nodes" for `node_ids` */
} aliases;

aliases aliases_of(const char *name);

#endif
