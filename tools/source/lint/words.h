/* The words of a command line. */
#ifndef TOOLS_LINT_WORDS_H
#define TOOLS_LINT_WORDS_H

#include <stddef.h>

/* All zero when empty. Otherwise the items end with NULL. */
typedef struct words {
    char **items;
    size_t count;
} words;

/* The list frees the word. */
void words_take(words *list, char *word);

/* Quotes and backslashes work as in a shell, but nothing is expanded. */
words words_split(const char *text, const char *separators);

void words_free(words *list);

#endif
