/* Addresses as functions, files and lines. */
#ifndef CHECK_SYMBOLS_H
#define CHECK_SYMBOLS_H

#include "check/report.h"

/* What is not known is "" or 0. */
typedef struct source_frame {
    const char *function, *file, *module;
    int line;
} source_frame;

typedef void frame_visitor(const source_frame *frame, void *data);

/* The innermost first, inlined calls too. */
void visit_frames(stack_id stack, frame_visitor *visit, void *data);

bool module_is_loaded(const char *part_of_path);

void symbols_forked(void);

#endif
