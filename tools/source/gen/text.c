#include "source/gen/text.h"

#include "common/command.h"

#include <stdlib.h>

typedef struct kept {
    struct kept *next;
    void *allocated;
} kept;

typedef struct compiled {
    struct compiled *next;
    const char *pattern;
    regex_t expression;
} compiled;

static kept *texts;
static compiled *patterns;

void *keep(void *allocated)
{
    kept *entry = must(malloc(sizeof *entry));
    *entry = (kept){texts, must(allocated)};
    texts = entry;
    return allocated;
}

void free_texts(void)
{
    for (; patterns; patterns = patterns->next)
        regfree(&patterns->expression);
    while (texts) {
        kept *entry = texts;
        texts = entry->next;
        free(entry->allocated);
        free(entry);
    }
}

void draft_open(draft *d)
{
    d->stream = must(open_memstream(&d->bytes, &d->size));
}

const char *draft_close(draft *d)
{
    return keep(fclose(d->stream) == 0 ? d->bytes : NULL);
}

static const regex_t *compile(const char *pattern)
{
    for (const compiled *known = patterns; known; known = known->next)
        if (known->pattern == pattern)
            return &known->expression;
    compiled *added = keep(malloc(sizeof *added));
    *added = (compiled){.next = patterns, .pattern = pattern};
    if (regcomp(&added->expression, pattern, REG_EXTENDED) != 0)
        give_up("cannot compile the pattern %s", pattern);
    patterns = added;
    return &added->expression;
}

bool matches(const char *subject, const char *pattern, regmatch_t *groups, size_t group_count)
{
    return regexec(compile(pattern), subject, group_count, groups, 0) == 0;
}

const char *group_text(const char *subject, regmatch_t group)
{
    return text("%.*s", (int)(group.rm_eo - group.rm_so), subject + group.rm_so);
}

/* FNV-1a. */
uint64_t fingerprint(const char *subject)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *subject; subject++)
        hash = (hash ^ (unsigned char)*subject) * 0x100000001b3U;
    return hash;
}
