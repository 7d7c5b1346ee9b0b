/* What the files that write OpenCL C share. */
#ifndef TOOLS_GEN_OPENCL_H
#define TOOLS_GEN_OPENCL_H

#include "source/gen/gen.h"
#include "source/gen/scope.h"
#include "source/gen/text.h"

typedef struct opencl_record {
    const char *tag, *spelling; /* "node", "struct node" */
    bool is_written;
} opencl_record;

typedef struct opencl_writer {
    FILE *to;
    const model *host;
    worklist *wanted;
    opencl_record *records; /* by record.index */
    scope tags, globals, labels;
    json_t *done; /* the pieces written, and each link's label by its target's spelling */
} opencl_writer;

/* A member is declared as `base name dimensions`. */
typedef struct opencl_type {
    const char *base, *dimensions;
    const char *label; /* the base in one word, for the names of links to it */
    uint64_t alignment;
} opencl_type;

extern const char opencl_links[], opencl_double[], opencl_bits[];

/* Writes `code` once, in a guard that lets another generated header hold it too. */
void opencl_piece(opencl_writer *w, const char *code);

/* Writes whatever the type needs first. `hint` names a record that has no name. */
opencl_type opencl_type_of(opencl_writer *w, const type *host, const char *hint);

/* The type of the same size and sign. */
const char *opencl_integer(const type *host);

const opencl_record *opencl_name_record(opencl_writer *w, const record *r, const char *hint);
void opencl_write_record(opencl_writer *w, const record *r);
uint64_t opencl_record_alignment(const record *r);

#endif
