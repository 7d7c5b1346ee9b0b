/* Writes the lines of a draft, in either language, and keeps count of those that need the user. */
#ifndef TOOLS_GEN_WRITER_H
#define TOOLS_GEN_WRITER_H

#include "source/gen/gen.h"
#include "source/gen/mark.h"

typedef struct writer {
    FILE *to;
    int depth, loops;
    outcome *left;
} writer;

#define UNMARKED ((mark){CERTAIN, NULL})

void write_line(writer *w, const char *code, mark how);
void open_block(writer *w, const char *head, mark how);
void close_block(writer *w);

/* Returns the name of its index. `guard` is NULL, or a pointer that may be. */
const char *open_loop(writer *w, const char *length, const char *guard);
void close_loop(writer *w);

/* In parentheses, if it needs them. */
const char *operand(const char *expression);

/* The whole file around `body`: its guard, and the #error that holds back weak guesses. */
void write_draft(FILE *to, const char *header, const char *library, const char *body, outcome left);

#endif
