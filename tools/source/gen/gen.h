/* What the parts of `ferry gen` share. */
#ifndef TOOLS_GEN_H
#define TOOLS_GEN_H

#include "common/command.h"
#include "source/model.h"

command_main gen_main;

/* Records in the order added, each once. It may grow while it is being worked through. */
typedef struct worklist {
    const record **records;
    size_t count;
    bool *has; /* by record.index */
} worklist;

/* Empty. It lasts until free_texts. */
worklist worklist_for(const model *records);
void worklist_add(worklist *list, const record *added);

/* Whether only its library knows what is in it, as with FILE. */
bool is_opaque(const record *r);

/* Whether an array can be made of it. */
bool is_sized(const type *t);

bool is_anonymous(const member *m);

/* What is left for the user. With none of it, the output compiles as it is. */
typedef struct outcome {
    size_t to_review, to_do; /* lines */
    size_t left_out;         /* records */
    bool is_rejected;        /* by the compiler, though nothing is marked */
} outcome;

bool is_ready(outcome left);

/* Tells the user, and counts it. */
void leave_record_out(const record *r, const char *why, outcome *left);

/* Why OpenCL C cannot have it, as in "it has a base class"; NULL if it can. */
const char *obstacle_to_opencl(const record *r);

/* Both add the records that the listed ones lead to. */
void write_opencl(FILE *to, const model *records, worklist *wanted);
outcome write_descriptions(FILE *to, const model *records, worklist *wanted, const char *header);

/* For the classes of these names, which end with NULL, or with none for those of the file. */
outcome write_cxx_descriptions(FILE *to, const source *header, const unit *parsed,
                               const char *const *names);

#endif
