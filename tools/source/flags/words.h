/* The words of a command line. */
#ifndef TOOLS_FLAGS_WORDS_H
#define TOOLS_FLAGS_WORDS_H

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

/* Appends each word of a text that spaces divide. */
void words_add_all(words *list, const char *spaced);

/* A file's text without its byte order mark, for the caller to free. NULL with errno if it fails.
 */
char *read_text(const char *path);

void words_free(words *list);

#endif
