#include "source/gen/neighbours.h"

#include "source/gen/text.h"

#include <stdlib.h>
#include <string.h>

#define ROW_WORDS "^_(m_)?(n_?|num_)?(rows|height)_$"
#define COLUMN_WORDS "^_(m_)?(n_?|num_)?(cols|columns|width)_$"

typedef struct counter {
    const member *m; /* NULL ends a list */
    const char *letters;
    tie closest; /* to any array */
} counter;

/* With no list, it only counts. */
static size_t gather(const record *r, const member **list, size_t length)
{
    for (const member *m = r->members; m < r->members + r->member_count; m++) {
        if (is_anonymous(m))
            length = gather(m->type->record, list, length);
        else if (list)
            list[length++] = m;
        else
            length++;
    }
    return length;
}

const member **members_of(const record *owner)
{
    const member **list = keep(calloc(gather(owner, NULL, 0) + 1, sizeof *list));
    gather(owner, list, 0);
    return list;
}

static measure measure_of_any(const counter *n, const char **subjects)
{
    measure found = MEASURES_NOTHING;
    while (*subjects && !found)
        found = measure_of(n->letters, *subjects++);
    return found;
}

static pairing pair(const member *array, const aliases *names, const counter *n)
{
    pairing found = {array, n->m, TIED_EXACTLY, measure_of(n->letters, names->own)};
    if (found.measures)
        return found;
    found.measures = measure_of_any(n, names->whole);
    found.tie = found.measures ? TIED_BY_WHOLE : TIED_BY_PART;
    if (!found.measures)
        found.measures = measure_of_any(n, names->parts);
    /* `item_size` is the size of one of the `items`. */
    const bool is_of_one = (found.measures == MEASURES_SIZE || found.measures == MEASURES_BYTES) &&
                           (found.tie == TIED_BY_PART || is_plural(array->name));
    return found.measures && !is_of_one ? found : (pairing){.array = array};
}

/* A capacity is the last resort, however it is named. */
static int merit(pairing p)
{
    return p.tie ? ((p.measures != MEASURES_CAPACITY) * 100) + ((int)p.tie * 10) + (int)p.measures
                 : 0;
}

static pairing best_pairing(const member *array, counter *counters)
{
    const aliases names = aliases_of(array->name);
    pairing best = {.array = array};
    for (counter *n = counters; n->m; n++) {
        const pairing next = pair(array, &names, n);
        n->closest = next.tie > n->closest ? next.tie : n->closest;
        if (merit(next) > merit(best))
            best = next;
    }
    return best;
}

static void keep_first(const member **first, const member *m, const char *pattern)
{
    if (!*first && is_named(m, pattern))
        *first = m;
}

static void list_unpaired(neighbours *found, const counter *counters, size_t room)
{
    const member **bare = found->bare = keep(calloc(room, sizeof *bare));
    const member **spare = found->spare = keep(calloc(room, sizeof *spare));
    for (const counter *n = counters; n->m; n++) {
        if (measure_named(n->letters) && !is_named(n->m, "^_(number|l)_$"))
            *bare++ = n->m;
        else if (!n->closest && is_named(n->m, "^_(m_)?(n|nb|nr|num|number)_|_(count|cnt)_$"))
            *spare++ = n->m;
    }
}

const neighbours *neighbours_in(const record *owner)
{
    const size_t room = gather(owner, NULL, 0) + 1;
    neighbours *found = keep(calloc(1, sizeof *found));
    found->all = members_of(owner);
    counter *counters = keep(calloc(room, sizeof *counters)), *next = counters;
    for (const member **n = found->all; *n; n++) {
        if ((*n)->type->kind == TYPE_INTEGER || (*n)->type->kind == TYPE_PARAMETER) {
            *next++ = (counter){*n, letters_of((*n)->name), TIED_NOT};
            keep_first(&found->rows, *n, ROW_WORDS);
            keep_first(&found->columns, *n, COLUMN_WORDS);
        } else if ((*n)->type->kind == TYPE_POINTER) {
            keep_first(&found->end, *n, "_(end|finish)_$");
            if ((*n)->type->element->kind == TYPE_INTEGER)
                keep_first(&found->lengths, *n, "_(lengths|lens|sizes|counts)_");
        }
    }
    pairing *paired = found->pairings = keep(calloc(room, sizeof *paired));
    for (const member **n = found->all; *n; n++)
        if ((*n)->type->kind == TYPE_POINTER || (*n)->type->kind == TYPE_ARRAY)
            *paired++ = best_pairing(*n, counters);
    list_unpaired(found, counters, room);
    return found;
}

pairing pairing_of(const neighbours *near, const member *array)
{
    const pairing *each = near->pairings;
    while (each->array && each->array != array)
        each++;
    return *each;
}
