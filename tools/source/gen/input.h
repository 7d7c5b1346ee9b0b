/* Reads the header that `ferry gen` is given. */
#ifndef TOOLS_GEN_INPUT_H
#define TOOLS_GEN_INPUT_H

#include "source/model.h"

/* Stores the language that it turns out to be in. After an error, prints it and exits. */
unit *read_header(source *header);

/* With a layout for each instance of a template that a record points to. The compiler makes one
 * only when it must, so the header may be read again. */
model *model_with_instances(const source *header, const unit *parsed);

#endif
