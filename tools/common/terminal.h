/* Text for people. */
#ifndef TOOLS_TERMINAL_H
#define TOOLS_TERMINAL_H

#include <stdio.h>

typedef enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_ERROR,
    STYLE_WARNING,
    STYLE_NOTE
} style;

/* In colour only on a terminal, and if NO_COLOR is not set. Control characters but for newline and
 * tab are spelt out, since the text may come from any file. */
void print_styled(FILE *to, style how, const char *text);

#endif
