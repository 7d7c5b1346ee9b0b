#include "source/flags/words.h"

#include "common/command.h"

#include <errno.h>
#include <stdio.h>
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

void words_add_all(words *list, const char *spaced)
{
    words each = words_split(spaced, " ");
    for (size_t i = 0; i < each.count; i++)
        words_take(list, each.items[i]);
    free((void *)each.items);
}

char *read_text(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t room = 0;
    const ssize_t length = getdelim(&text, &room, '\0', file);
    const int failure = ferror(file) ? errno : 0;
    fclose(file);
    const char *start = length > 0 ? text : "";
    char *copy = failure ? NULL : must(strdup(start + (strncmp(start, "\xef\xbb\xbf", 3) ? 0 : 3)));
    free(text);
    errno = failure;
    return copy;
}

void words_free(words *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
    *list = (words){0};
}
