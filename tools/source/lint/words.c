#include "source/lint/words.h"

#include "common/command.h"

#include <stdlib.h>
#include <string.h>

void words_take(words *list, char *word)
{
    list->items =
        (char **)must(reallocarray((void *)list->items, list->count + 2, sizeof *list->items));
    list->items[list->count++] = must(word);
    list->items[list->count] = NULL;
}

/* Returns where the word ends. */
static const char *read_word(const char *text, const char *separators, char *word)
{
    for (char quote = 0; *text && (quote || !strchr(separators, *text)); text++) {
        if (*text == '\\' && quote != '\'' && text[1])
            *word++ = *++text;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return text;
}

words words_split(const char *text, const char *separators)
{
    words list = {0};
    char *word = must(malloc(strlen(text) + 1));
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        text = read_word(text, separators, word);
        words_take(&list, strdup(word));
    }
    free(word);
    return list;
}

void words_free(words *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
    *list = (words){0};
}
