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

/* A capacity is the last resort, however it is named. */
static int merit(pairing p)
{
    return p.tie ? ((p.measures != MEASURES_CAPACITY) * 100) + ((int)p.tie * 10) + (int)p.measures
                 : 0;
}

/* For each subject, pairs of numbers: a counter's index, and what it measures. */
static json_t *index_by_subject(const counter *counters)
{
    json_t *index = must(json_object());
    for (const counter *n = counters; n->m; n++)
        for (const reading *each = readings_of(n->letters); each->subject; each++) {
            if (!json_object_get(index, each->subject))
                json_object_set_new_nocheck(index, each->subject, json_array());
            json_array_append_new(json_object_get(index, each->subject),
                                  json_pack("[ii]", (int)(n - counters), (int)each->measures));
        }
    return index;
}

static void improve(pairing *best, counter *counters, const json_t *candidates, tie how)
{
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        int at = 0, measures = 0;
        json_unpack(json_array_get(candidates, i), "[ii]", &at, &measures);
        /* `item_size` is the size of one of the `items`. */
        if ((measures == MEASURES_SIZE || measures == MEASURES_BYTES) &&
            (how == TIED_BY_PART || (how == TIED_BY_WHOLE && is_plural(best->array->name))))
            continue;
        counter *n = &counters[at];
        const pairing next = {best->array, n->m, how, (measure)measures, false};
        n->closest = how > n->closest ? how : n->closest;
        if (merit(next) > merit(*best))
            *best = next;
    }
}

static pairing best_pairing(const member *array, counter *counters, const json_t *index)
{
    const aliases names = aliases_of(array->name);
    pairing best = {.array = array};
    improve(&best, counters, json_object_get(index, names.own), TIED_EXACTLY);
    for (const char **name = names.whole; *name; name++)
        improve(&best, counters, json_object_get(index, *name), TIED_BY_WHOLE);
    for (const char **name = names.parts; *name; name++)
        improve(&best, counters, json_object_get(index, *name), TIED_BY_PART);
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
    json_t *index = index_by_subject(counters);
    pairing *paired = found->pairings = keep(calloc(room, sizeof *paired));
    for (const member **n = found->all; *n; n++)
        if ((*n)->type->kind == TYPE_POINTER || (*n)->type->kind == TYPE_ARRAY)
            *paired++ = best_pairing(*n, counters, index);
    json_decref(index);
    for (paired = found->pairings; paired->array; paired++)
        for (const counter *n = counters; n->m; n++)
            paired->is_borrowed |= n->m == paired->counter && n->closest > paired->tie;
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
