/* One record in all of its views, for people and for programs. */
#ifndef TOOLS_LAYOUT_SHOW_H
#define TOOLS_LAYOUT_SHOW_H

#include "source/layout/views.h"

void draw_columns(FILE *to, const column *columns, size_t count);
json_t *columns_as_json(const column *columns, size_t count, bool same);

#endif
